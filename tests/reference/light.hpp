// Conversions through display light, from ST 2084, BT.2100, BT.2390 and docs/elements.md.
#pragma once

#include "tests/reference/color.hpp"

namespace gstcl::test {

struct ToneSettings {
  // The nick of cltonemap's method.
  std::string method = "bt2390";
  // In cd/m2.
  double source_peak = 1000;
};

// From cd/m2 to a code from 0 to 1.
double encode_pq(double light);

// For SDR, linear light, PQ and HLG, with the primaries of BT.709 or BT.2020.
Transform make_light_transform(const GstVideoColorimetry& from, const GstVideoColorimetry& to,
                               const ToneSettings& tone = {});
Expected convert_light(const Picture& input, const GstVideoInfo& to, const ToneSettings& tone = {});

}  // namespace gstcl::test
