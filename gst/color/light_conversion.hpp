// Prepares kernels/color/light_conversion.clh: transfer functions, primaries and tone curves.
#pragma once

#include <gst/video/video.h>

#include <optional>

#include "kernels/color/light_conversion.h"

namespace gstcl {

enum class ToneCurve : int {
  kBt2390 = TONE_CURVE_BT2390,
  kHable = TONE_CURVE_HABLE,
  kClip = TONE_CURVE_CLIP
};

// One of the TRANSFER_ values. The SDR transfer functions are one class, which unknown ones join.
int get_transfer_class(GstVideoTransferFunction transfer);

// Whether `from` can be brighter than `to`.
bool needs_tone_curve(GstVideoTransferFunction from, GstVideoTransferFunction to);

// In cd/m2: MaxCLL, else the mastering display's peak. Nothing if `caps` have no plausible value.
std::optional<double> parse_peak_luminance(const GstCaps* caps);

// `source_peak` is in cd/m2; the default is 1000.
LightConversion make_light_conversion(const GstVideoColorimetry& from,
                                      const GstVideoColorimetry& to,
                                      std::optional<double> source_peak);

}  // namespace gstcl
