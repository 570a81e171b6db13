// The position of each output sample's window in the input of an area resize.
#pragma once

#include <gst/video/video.h>

#include <array>
#include <optional>

#include "kernels/fedresize/area_axis.h"

namespace gstcl {

// An upper bound on the input samples that one window overlaps. It is attained if the output spans
// a whole period of the ratio.
int count_taps(const AreaAxis& axis);

// The frame-level parameters of a resize. Arrays hold the horizontal value, then the vertical one.
struct AreaGeometry {
  // `dimension` is 0 for horizontal and 1 for vertical. The counts are those of the plane or field.
  AreaAxis make_axis(guint plane_index, int dimension, int input_count, int output_count) const;

  const GstVideoFormatInfo* format;
  GstVideoChromaSite chroma_site;
  // In luma pixels of the whole frame.
  std::array<int, 2> input_size;
  std::array<int, 2> output_size;
  // 0 for the top field, 1 for the bottom field, empty for a progressive frame.
  std::optional<int> field_parity;
};

}  // namespace gstcl
