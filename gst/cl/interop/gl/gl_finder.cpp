#include "gst/cl/interop/gl/gl_finder.hpp"

namespace gstcl {
namespace {

Error make_init_error(const char* cause, const char* remedy) {
  return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
          format_string("OpenGL cannot be started: %s. %s, or use system memory.", cause, remedy)};
}

// GStreamer then returns a placeholder, and crashes when it creates an X window on that.
bool is_x_display_unavailable(GstGLDisplay* display) {
  const char* window = g_getenv("GST_GL_WINDOW");
  return window && g_str_has_prefix(window, "x11") && G_OBJECT_TYPE(display) == GST_TYPE_GL_DISPLAY;
}

}  // namespace

GlFinder::Contexts GlFinder::get_contexts() const {
  const std::lock_guard lock(mutex_);
  return contexts_;
}

Result<GlContextRef> GlFinder::find_context() {
  if (GlContextRef context = get_contexts().context) return context;
  query_thread_ = g_thread_self();
  for (const char* type : {GST_GL_DISPLAY_CONTEXT_TYPE, "gst.gl.app_context"}) {
    if (const Ref gst_context{gst_element_get_context(element_, type)})
      set_context(gst_context.get());
  }
  gst_gl_ensure_element_data(element_, &offered_display_, &offered_application_);
  query_thread_ = nullptr;
  const Ref display(std::exchange(offered_display_, nullptr));
  const Ref application(std::exchange(offered_application_, nullptr));
  GlContextRef context = TRY(share_or_create(display.get(), application.get()));
  const std::lock_guard lock(mutex_);
  contexts_ = {application, context};
  return context;
}

Result<GlContextRef> GlFinder::share_or_create(GstGLDisplay* display,
                                               GstGLContext* application) const {
  GstGLContext* context = nullptr;
  for (const GstPadDirection direction : {GST_PAD_SRC, GST_PAD_SINK}) {
    if (gst_gl_query_local_gl_context(element_, direction, &context) &&
        context->display == display) {
      return Ref(context);
    }
    gst_clear_object(&context);
  }
  if (is_x_display_unavailable(display)) {
    return make_init_error("GST_GL_WINDOW asks for X11, but the X display cannot be opened",
                           "Correct DISPLAY, set GST_GL_WINDOW=egl-device");
  }
  g_autoptr(GError) error = nullptr;
  GST_OBJECT_LOCK(display);
  // Adding fails when another element has just added one, which the next iteration then finds.
  do {
    gst_clear_object(&context);
    context = gst_gl_display_get_gl_context_for_thread(display, nullptr);
    if (!context && !gst_gl_display_create_context(display, application, &context, &error)) break;
  } while (!gst_gl_display_add_context(display, context));
  GST_OBJECT_UNLOCK(display);
  Ref owned(context);
  if (!error && owned) return owned;
  return make_init_error(error ? error->message : "no context", "Install a GL driver");
}

void GlFinder::reset() {
  Contexts dropped;
  const std::lock_guard lock(mutex_);
  std::swap(dropped, contexts_);
}

void GlFinder::set_context(GstContext* gst_context) {
  if (query_thread_ != g_thread_self()) return;
  gst_gl_handle_set_context(element_, gst_context, &offered_display_, &offered_application_);
}

bool GlFinder::answer_query(GstQuery* query) const {
  const auto [application, context] = get_contexts();
  return context && gst_gl_handle_context_query(element_, query, context->display, context.get(),
                                                application.get());
}

}  // namespace gstcl
