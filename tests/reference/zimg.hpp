// zimg, an independent scaler and color converter.
#pragma once

#include "tests/support/picture.hpp"

namespace gstcl::test {

// With Lanczos, to the size and colorimetry of `to`. Both formats are YUV, above 8 bits.
// SDR's white is 203 cd/m2.
Picture convert_with_zimg(const Picture& input, const GstVideoInfo& to);

}  // namespace gstcl::test
