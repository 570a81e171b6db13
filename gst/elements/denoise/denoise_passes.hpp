// The passes of cldenoise. docs/denoising.md describes the method.
#pragma once

#include "gst/base/pass_list.hpp"

namespace gstcl {

// As the element's properties.
struct DenoiseSettings {
  double sigma = 0;
  double strength = 1;
  double chroma_strength = 1;
  bool is_temporal = true;
};

Result<PassList> make_denoise_passes(const DenoiseSettings& settings, const StreamFormat& input,
                                     const StreamFormat& output, const DeviceProfile& profile);

}  // namespace gstcl
