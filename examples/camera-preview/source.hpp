// The video source: a camera, a test pattern or a file.
#pragma once

#include <gst/gst.h>

struct SourceOptions {
  char* kind = nullptr;
  char* format = nullptr;
  char* camera = nullptr;
  char* file = nullptr;
  int width = 1280;
};

inline constexpr const char* kNoCameraAdvice =
    "Without a camera, use --file=VIDEO to play a file, or --source=test for a test pattern.";

// Whether the source that add_source() has added is a camera, and has posted `message`.
bool is_camera_error(GstMessage* message);

// Adds the source to `pipeline` and links it to `decoder`.
bool add_source(const SourceOptions& options, GstElement* pipeline, GstElement* decoder,
                GError** error);
