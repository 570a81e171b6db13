// Color transforms, written straight from their definitions. Values run from 0 to 1.
#pragma once

#include "tests/reference/expected.hpp"

namespace gstcl::test {

using Rgba = std::array<double, 4>;
using Transform = std::function<Rgba(Rgba)>;

Rgba invert(Rgba color);
Rgba grayscale(Rgba color);
Rgba sepia(Rgba color);
// As the `table` property.
Transform table_transform(const std::vector<int>& table);

// By the picture's own colorimetry.
Expected graded(const Picture& input, const Transform& transform, double strength = 1);
// Also converts to the format, colorimetry and chroma siting of `to`.
Expected graded(const Picture& input, const GstVideoInfo& to, const Transform& transform,
                double strength = 1);

// To the format, colorimetry and chroma siting of `to`.
Expected converted(const Picture& input, const GstVideoInfo& to);

// Decodes `picture` by its caps, as a player does.
Expected decode_to_rgb(const Picture& picture);
// Applies `transform` to one pixel, from the codes of `from` to those of `to`.
Rgba recode_pixel(Rgba codes, const GstVideoInfo& from, const GstVideoInfo& to,
                  const Transform& transform);

// A cube whose entry at each lattice point is `transform` of that point.
Transform sampled(const Transform& transform, int size, bool trilinear = false);
// A smooth transform in which every channel depends on the others.
Rgba teal_and_orange(Rgba color);
std::string format_cube(const Transform& transform, int size);

}  // namespace gstcl::test
