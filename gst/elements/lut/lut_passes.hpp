// The passes that apply a Lut.
#pragma once

#include "gst/base/pass_list.hpp"
#include "gst/lut/lut.hpp"

namespace gstcl {

enum class Interpolation : int { kTetrahedral, kTrilinear };

// A Lut with the second form of its cube that some devices use.
struct PreparedLut : Lut {
  // It can take milliseconds, so it belongs on the thread that loads the LUT.
  explicit PreparedLut(Lut lut = {});

  // Four bytes an entry. Empty if the cube is too large to gain from that, or a value does not fit.
  std::vector<cl_uint> packed_cube;
};

struct ColorTransform {
  std::shared_ptr<const PreparedLut> lut = std::make_shared<const PreparedLut>();
  Interpolation interpolation = Interpolation::kTetrahedral;
  double strength = 1;
};

PassList make_lut_passes(const ColorTransform& transform, const StreamFormat& input,
                         const StreamFormat& output, const DeviceProfile& profile);

}  // namespace gstcl
