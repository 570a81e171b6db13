// The ways in which an image can store a 3D LUT, and their detection.
#pragma once

#include "gst/lut/lut_file.hpp"

namespace gstcl {

struct LutImage {
  using Pixel = std::array<guint16, 4>;

  size_t width = 0;
  size_t height = 0;
  // Entries along each axis. Its cube is the pixel count.
  size_t cube_size = 0;
  // Of the file; `pixels` always has 16 bits.
  int bit_depth = 8;
  std::vector<Pixel> pixels;
};

// Fails if `image` does not fit `layout`, or is ambiguous for LutLayout::kAuto.
Result<Lut::Table> extract_cube(const LutImage& image, LutLayout layout);

}  // namespace gstcl
