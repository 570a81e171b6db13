// Where clscale takes the picture from, and where it puts it.
#pragma once

#include "gst/base/position_map.hpp"
#include "gst/base/sizing.hpp"
#include "gst/base/stream_format.hpp"

namespace gstcl {

// Any of the eight orientations: first the transposition, then the flips.
struct Orientation {
  explicit Orientation(GstVideoOrientationMethod method);
  bool is_identity() const {
    return !is_transposing && !is_flipped[kWidth] && !is_flipped[kHeight];
  }
  // The axis of the input that becomes `axis`.
  Axis get_input_axis(Axis axis) const {
    return is_transposing ? static_cast<Axis>(1 - axis) : axis;
  }

  bool is_transposing;
  std::array<bool, 2> is_flipped;
};

// The rectangles are indexed by the output's axes.
struct ScaleGeometry {
  ScaleGeometry(const StreamFormat& input, const GstVideoInfo& output, Orientation orientation,
                bool adds_borders);

  PositionMap get_position_map() const;

  Orientation orientation;
  Rectangle window;
  // Borders fill the rest of the output.
  Rectangle picture;
};

}  // namespace gstcl
