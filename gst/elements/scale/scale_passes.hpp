// The passes of clscale.
#pragma once

#include "gst/base/pass_list.hpp"
#include "gst/elements/scale/filter_bank.hpp"
#include "gst/elements/scale/scale_geometry.hpp"

namespace gstcl {

struct ScaleStyle {
  ScaleMethod method = ScaleMethod::kLanczos;
  // As 0xAARRGGBB.
  guint border_color = 0xff000000;
};

PassList make_scale_passes(const DeviceProfile& profile, const ScaleStyle& style,
                           const ScaleGeometry& geometry, StreamFormat input,
                           const StreamFormat& output);

}  // namespace gstcl
