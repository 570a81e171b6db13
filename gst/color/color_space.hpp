// Matrices between a format's codes and RGB from 0 to 1, by the caps' matrix and range.
#pragma once

#include <gst/video/video.h>

#include "gst/color/affine.hpp"

namespace gstcl {

// Gray counts as three equal channels when read, and as the first when written.
Affine get_codes_to_rgb(const GstVideoInfo& info);
Affine get_rgb_to_codes(const GstVideoInfo& info);
// The codes of an opaque color in each channel of a plane. Gray takes BT.601's luma.
std::array<float, 4> get_channel_codes(const GstVideoInfo& info, guint plane,
                                       std::array<float, 3> rgb);
// Applies `first`, then `second`.
Affine chain(const Affine& first, const Affine& second);

}  // namespace gstcl
