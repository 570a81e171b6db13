// Reads LUT files. Allocations grow with the data read, never with a declared size.
#pragma once

#include <cstdio>
#include <string>

#include "gst/lut/lut.hpp"

namespace gstcl {

// How a PNG image stores a cube. Red increases to the right in all of them.
enum class LutLayout : int {
  kAuto,
  kHald,
  // A tile for each blue level; green increases downwards.
  kTiled,
  kTiledGreenUp,
  // A tile for each green level; blue increases downwards.
  kGreenTiles,
  kGreenTilesBlueUp,
};

// A file that is the identity within its precision gives the identity Lut. Errors are
// GST_RESOURCE_ERROR_NOT_FOUND, _OPEN_READ or, for a malformed file, _READ. Their messages start
// with the file name and, for text, the line number.
Result<Lut> load_lut(const std::string& path, LutLayout layout);

// Their error messages start with the line number, or with a space.
Result<Lut> read_cube(FILE* file);
Result<Lut> read_3dl(FILE* file);
Result<Lut> read_png(FILE* file, LutLayout layout);

}  // namespace gstcl
