// cldenoise without a history, as docs/denoising.md defines it.
#pragma once

#include "tests/reference/expected.hpp"

namespace gstcl::test {

// For gray and YUV with white noise of `sigma` 8-bit levels.
Expected denoise_frame(const Picture& input, double sigma);

}  // namespace gstcl::test
