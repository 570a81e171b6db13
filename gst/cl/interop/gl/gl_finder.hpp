// Finds the pipeline's GL display and context, as GStreamer's GL elements do.
#pragma once

#include <atomic>
#include <mutex>

#include "gst/cl/interop/gl/route.hpp"

namespace gstcl {

class GlFinder : Immovable {
 public:
  explicit GlFinder(GstElement* element) : element_(element) {}

  // GL is not initialized until this is called.
  Result<GlContextRef> find_context();
  void reset();

  // GstElement::set_context
  void set_context(GstContext* gst_context);
  bool answer_query(GstQuery* query) const;

 private:
  struct Contexts {
    GlContextRef application;
    GlContextRef context;
  };

  Contexts get_contexts() const;
  Result<GlContextRef> share_or_create(GstGLDisplay* display, GstGLContext* application) const;

  GstElement* const element_;
  // gst_gl_ensure_element_data() sets these through set_context(), on `query_thread_`.
  std::atomic<GThread*> query_thread_ = nullptr;
  GstGLDisplay* offered_display_ = nullptr;
  GstGLContext* offered_application_ = nullptr;

  mutable std::mutex mutex_;
  Contexts contexts_;
};

}  // namespace gstcl
