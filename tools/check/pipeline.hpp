// Runs frames through a pipeline for gst-cl-check.
#pragma once

#include "gst/cl/gstclcontext.h"
#include "gst/support/ref.hpp"
#include "gst/support/result.hpp"

namespace gstcl::check {

struct PipelineRequest {
  // In gst-launch syntax, without a source or a sink.
  std::string description;
  GstSample* input;
  // The `device` property of every OpenCL element.
  std::string device;
  // If null, the elements create their own context.
  GstCLContext* context = nullptr;
  // How many frames to time after the first, which waits for the compiler.
  int timed_frame_count = 0;
};

struct PipelineResult {
  Ref<GstSample> last_frame;
  // From the elements' `stats`. Empty if none used GL memory.
  std::string gl_route;
  double milliseconds_per_frame = 0;
};

Result<PipelineResult> run_pipeline(const PipelineRequest& request);

}  // namespace gstcl::check
