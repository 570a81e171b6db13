// The fixed-point blur of 8-bit samples on a CPU; see kernels/convolve/blur.cl.
#pragma once

#include "gst/base/pass_list.hpp"
#include "gst/base/properties.hpp"
#include "gst/elements/convolve/taps.hpp"

namespace gstcl {

class Blur {
 public:
  // Empty unless `taps` times `scale` is a symmetric, separable mean within kMaxRadius.
  static std::optional<Blur> from_taps(const Taps& taps, double scale);

  // `alpha` is the channel that is kept, or -1.
  void add_candidates(Pass& pass, const DeviceProfile& profile, const Plane& input,
                      const Plane& output, Border border, int alpha) const;

 private:
  // Up to this radius, the fixed-point error is at most half a code.
  static constexpr int kMaxRadius = 31;
  using Fractions = std::array<cl_uint, kMaxRadius + 1>;

  static Fractions to_fractions(const TapRow& row);

  std::array<Fractions, 2> weights_{};
  std::array<int, 2> radius_{};
};

}  // namespace gstcl
