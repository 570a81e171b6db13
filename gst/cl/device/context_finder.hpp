// Finds the context that an element shares with its pipeline, and offers it to other elements.
#pragma once

#include <mutex>

#include "gst/cl/device/context.hpp"

namespace gstcl {

class ContextFinder {
 public:
  explicit ContextFinder(GstElement* element) : element_(element) {}

  // Queries downstream, upstream and then the application for a context on one of `devices`. If
  // none has one, opens the first device and announces its context.
  Status find_context(const std::vector<cl::Device>& devices);
  // Switches to a neighbor's context if a memory backend has chosen that one.
  void follow_backend_context(const std::vector<cl::Device>& devices);
  // Switches to a new context, and posts have-context.
  void announce_context(const ContextRef& context);
  void reset();

  ContextRef get_context() const;
  // GstElement::set_context
  void set_context(GstContext* gst_context);
  bool answer_query(GstQuery* query) const;

 private:
  ContextRef query_peers(GstPadDirection direction) const;
  ContextRef get_offered_context() const;
  void use_context(const ContextRef& context);

  GstElement* const element_;
  mutable std::mutex mutex_;
  ContextRef current_;
  ContextRef offered_;
  bool is_offer_persistent_ = false;
};

}  // namespace gstcl
