#include "title.hpp"

#include <X11/Xlib.h>
#include <gst/gl/gl.h>

bool set_window_title(GstElement* sink, const char* title) {
  g_autoptr(GstGLContext) context = nullptr;
  g_object_get(sink, "context", &context, nullptr);
  if (!context) return false;
  g_autoptr(GstGLWindow) window = gst_gl_context_get_window(context);
  if (gst_gl_display_get_handle_type(window->display) != GST_GL_DISPLAY_TYPE_X11) return true;
  const Window handle = gst_gl_window_get_window_handle(window);
  // The sink's own connection belongs to its threads.
  if (Display* display = handle ? XOpenDisplay(nullptr) : nullptr) {
    XStoreName(display, handle, title);
    XCloseDisplay(display);
  }
  return handle != 0;
}
