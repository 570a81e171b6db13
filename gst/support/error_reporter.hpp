// Posts the first error of a stream on its element's bus. Frames outlive the call that made them,
// so any thread can detect an error, and several can detect the same one.
#pragma once

#include <atomic>

#include "gst/support/bus.hpp"
#include "gst/support/ref.hpp"

namespace gstcl {

class ErrorReporter : Immovable {
 public:
  explicit ErrorReporter(GstElement* element) { g_weak_ref_init(&element_, element); }
  ~ErrorReporter() { g_weak_ref_clear(&element_); }

  void post_error(const Error& error) {
    if (has_error_.exchange(true)) return;
    if (const Ref element{static_cast<GstElement*>(g_weak_ref_get(&element_))}) {
      post_message(element.get(), GST_MESSAGE_ERROR, error);
    }
  }

  // Returns true on success, and otherwise posts the error.
  template <class T>
  bool check_result(const Result<T>& result) {
    if (!result) post_error(result.error());
    return static_cast<bool>(result);
  }

  // The element refuses frames from an error until reset(), at a flush or a new start.
  bool has_error() const { return has_error_; }
  void reset() { has_error_ = false; }

 private:
  GWeakRef element_{};
  std::atomic<bool> has_error_ = false;
};

}  // namespace gstcl
