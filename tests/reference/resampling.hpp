// clscale, as docs/elements.md defines it.
#pragma once

#include "tests/reference/color.hpp"

namespace gstcl::test {

// To the size, format and colorimetry of `to`. `method` is the nick of clscale's property.
// `transform` gets the resampled RGB.
Expected resample(const Picture& input, const GstVideoInfo& to,
                  const std::string& method = "lanczos",
                  const Transform& transform = std::identity(), bool is_mirrored = false);

// The same format and colorimetry at another size.
GstVideoInfo make_resized_info(const GstVideoInfo& info, Size size);

}  // namespace gstcl::test
