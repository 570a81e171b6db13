// Passes of the form reader -> transform -> writer, between frames of any two formats: the kernels
// that are built on kernels/common/frames.clh and frames_baseline.clh.
#pragma once

#include "gst/base/pass_list.hpp"
#include "gst/base/sizing.hpp"

namespace gstcl {

// The base-2 logarithm of the pixel count that shares one chroma sample along `axis`.
int get_chroma_shift(const GstVideoInfo& info, Axis axis);
bool is_chroma_cosited(const GstVideoInfo& info, Axis axis);

struct PixelKernel {
  const ProgramSource& tuned;
  const ProgramSource& baseline;
  // Adds the arguments and macros that follow the planes and the size.
  std::function<void(Launch&)> add_settings;
  // Whether a second schedule for unaligned rows pays off, as it does if memory limits the kernel.
  bool is_memory_bound = false;
};

// Adds the planes of both frames, and the macros of kernels/common/frame_formats.clh. With
// `is_resampled`, the kernel has computed chroma at the output's sites, so none is interpolated.
void add_frames(Launch& launch, const StreamFormat& input, const StreamFormat& output,
                bool is_resampled = false);

Pass make_pixel_pass(const DeviceProfile& profile, const PixelKernel& kernel,
                     const StreamFormat& input, const StreamFormat& output);

}  // namespace gstcl
