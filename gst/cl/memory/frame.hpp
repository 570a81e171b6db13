// The geometry of frames: the locations of a buffer's planes, and views of their fields.
#pragma once

#include <gst/video/video.h>

#include <array>
#include <span>

#include "gst/support/opencl.hpp"
#include "kernels/common/layout.h"

namespace gstcl {

struct FramePlane {
  cl_mem memory;
  // 0 for a buffer. Otherwise `memory` is a 2D image, and this many of its normalized integer
  // channels hold the bytes of one pixel.
  int image_channels;
  // The samples in a pixel.
  int channels;
  int pixel_bytes;
  Layout layout;
};

struct Frame {
  // As it was negotiated. The planes have other sizes if they hold one field.
  const GstVideoInfo* info;
  guint n_planes;
  std::array<FramePlane, GST_VIDEO_MAX_PLANES> planes;
};

// A frame without memory in the default layout of `info`, which must outlive it.
Frame make_default_frame(const GstVideoInfo& info);

inline std::span<FramePlane> get_planes(Frame& frame) {
  return {frame.planes.data(), frame.n_planes};
}

inline size_t get_row_size(const FramePlane& plane) {
  return static_cast<size_t>(plane.layout.width) * plane.pixel_bytes;
}

// Kernels load whole pixels, which GPUs can only do from aligned addresses.
bool is_aligned(const FramePlane& plane);

struct ByteRange {
  gint64 begin;
  gint64 end;
  size_t size() const { return end - begin; }
};

ByteRange get_byte_range(const FramePlane& plane);

// The one memory of `buffer` that holds all of `plane`, or null. The plane's offset then counts
// from the start of that memory's allocation.
GstMemory* find_plane_memory(GstBuffer* buffer, FramePlane& plane);

// The crop meta, if it selects the picture that the caps describe. Any other is only a hint for
// the sink, and is copied like other metas.
const GstVideoCropMeta* get_applied_crop(GstBuffer* buffer, const GstVideoInfo& info);

// The visible planes, with offsets from the start of `buffer`, all checked to lie inside it.
// `left` and `top` give the crop, for planes that are imported as images.
Result<Frame> locate_planes(GstBuffer* buffer, const GstVideoInfo& info);

// Whether a reader that ignores video and crop metas would see the right picture.
bool has_default_layout(const Frame& frame);

// Whether `buffer` has the GAP flag and no pixels.
bool is_empty_gap(GstBuffer* buffer);

bool is_interlaced(GstBuffer* buffer, const GstVideoInfo& info);

// The even (0) or odd (1) rows. A plane of one row has no odd ones.
Frame select_field(Frame frame, int parity);

}  // namespace gstcl
