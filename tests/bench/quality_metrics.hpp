// How close a denoised clip is to the clean one.
#pragma once

#include "tests/support/picture.hpp"

namespace gstcl::bench {

using Clip = std::vector<test::Picture>;

// Each is the mean over the frames, for 8-bit YUV.
struct Quality {
  // In dB.
  double luma_psnr = 0;
  double chroma_psnr = 0;
  // Of luma, on blocks of 8 by 8 pixels.
  double ssim = 0;
  // The root mean square change of luma's error from one frame to the next, in levels.
  double flicker = 0;
};

Quality measure_quality(const Clip& actual, const Clip& clean);

}  // namespace gstcl::bench
