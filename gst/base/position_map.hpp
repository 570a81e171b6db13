// Affine maps from positions in an element's input to positions in its output.
#pragma once

namespace gstcl {

// output = input * scale + offset, in coordinates where pixel i covers [i, i + 1].
struct AxisMap {
  // The edges of the two frames coincide.
  static AxisMap from_sizes(int input_size, int output_size) {
    return {static_cast<double>(output_size) / input_size, 0};
  }
  // The centres of the first pixels coincide, as in an image pyramid.
  static AxisMap from_corner_aligned_scale(double scale) { return {scale, (1 - scale) / 2}; }

  double map_position(double input) const { return input * scale + offset; }
  double unmap_position(double output) const { return (output - offset) / scale; }
  bool operator==(const AxisMap&) const = default;

  double scale = 1;
  double offset = 0;
};

struct PositionMap {
  bool operator==(const PositionMap&) const = default;

  // To the output's columns, and to its rows.
  AxisMap x;
  AxisMap y;
  // Whether the input's coordinates are swapped first.
  bool is_transposing = false;
};

inline PositionMap make_corner_aligned_map(double scale) {
  return {AxisMap::from_corner_aligned_scale(scale), AxisMap::from_corner_aligned_scale(scale)};
}

}  // namespace gstcl
