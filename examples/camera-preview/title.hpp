// The title of glimagesink's window, for which GStreamer has no property.
#pragma once

#include <gst/gst.h>

// Returns false if `sink` has no window yet. Only an X11 window changes.
bool set_window_title(GstElement* sink, const char* title);
