// The affine color matrix that LUTs and elements share.
#pragma once

#include <array>

namespace gstcl {

// Rows of three factors and an offset; the kernels' AffineMatrix has the same layout.
using Affine = std::array<std::array<float, 4>, 3>;

inline constexpr Affine::value_type kBt709Luma{0.2126F, 0.7152F, 0.0722F, 0};

}  // namespace gstcl
