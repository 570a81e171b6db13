// Detects LUT files that change nothing.
#pragma once

#include "gst/lut/lut.hpp"

namespace gstcl {

// Returns the identity Lut if `lut` maps each color from 0 to 1 to itself within `tolerance`, and
// otherwise `lut`. A table clamps to its domain, which would change out-of-gamut YUV.
Lut simplify_identity(Lut lut, double tolerance);

}  // namespace gstcl
