// A landscape with sensor noise, which is the default input.
#pragma once

#include <gst/gst.h>

// Makes an appsrc produce it.
void feed_noisy_scene(GstElement* source);
