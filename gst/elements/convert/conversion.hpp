// The conversion of clconvert, which other elements use too.
#pragma once

#include "gst/base/pass_list.hpp"
#include "gst/color/light_conversion.hpp"

namespace gstcl {

struct ToneMapping {
  ToneCurve curve = ToneCurve::kBt2390;
  // In cd/m2. 0 takes it from the caps.
  double source_peak = 0;
};

// Adds the arguments and macros of kernels/convert/convert.clh, except IN_RANGE.
void add_conversion_settings(Launch& launch, const StreamFormat& input, const GstVideoInfo& to,
                             const ToneMapping& tone_mapping = {});

Pass make_conversion_pass(const DeviceProfile& profile, const StreamFormat& input,
                          const StreamFormat& output, const ToneMapping& tone_mapping = {});

}  // namespace gstcl
