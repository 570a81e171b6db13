#include "gst/support/log.hpp"

namespace gstcl {
namespace {

GstDebugCategory* make_category(const char* name, const char* description) {
  GstDebugCategory* category = nullptr;
  GST_DEBUG_CATEGORY_INIT(category, name, 0, description);
  return category;
}

}  // namespace

GstDebugCategory* get_context_log() {
  static auto* category = make_category("clcontext", "OpenCL device choice and sharing");
  return category;
}

GstDebugCategory* get_gl_log() {
  static auto* category = make_category("clgl", "The route between OpenGL and OpenCL, and why");
  return category;
}

GstDebugCategory* get_program_log() {
  static auto* category = make_category("clprogram", "OpenCL program builds and their cache");
  return category;
}

GstDebugCategory* get_transfer_log() {
  static auto* category = make_category("cltransfer", "Each copy of a frame, and its reason");
  return category;
}

}  // namespace gstcl
