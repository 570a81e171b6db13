// Makes the passes that correlate planes with one set of weights, by the kernels that suit its
// shape.
#pragma once

#include "gst/elements/convolve/blur.hpp"

namespace gstcl {

struct CorrelationOptions {
  double bias = 0;
  Border border = Border::kReflect101;
  // The channel that is kept, or -1.
  int alpha = -1;
  // The length of the results for the weights and for their transpose. For 3x3 weights only.
  bool is_magnitude = false;
};

class Correlator {
 public:
  // Adds the weights, times `scale`, to the constants of `list`.
  Correlator(PassList& list, const DeviceProfile& profile, Taps taps, double scale = 1);

  Pass make_pass(const Plane& input, const Plane& output,
                 const CorrelationOptions& options = {}) const;

 private:
  // Row after row, over the given radii.
  std::vector<float> get_dense_weights(int radius_x, int radius_y) const;
  void add_small_kernel(Pass& pass, const Plane& input, const Plane& output,
                        const CorrelationOptions& options) const;
  void add_block_kernel(Pass& pass, const Plane& input, const Plane& output,
                        const CorrelationOptions& options) const;
  void add_tile_kernel(Pass& pass, const Plane& input, const Plane& output,
                       const CorrelationOptions& options) const;
  void add_arguments(Launch& launch, const Plane& input, const Plane& output,
                     const CorrelationOptions& options) const;

  const DeviceProfile& profile_;
  const Taps taps_;
  const double scale_;
  const std::array<int, 2> radius_;
  const int max_radius_;
  const std::optional<Blur> blur_;
  // A WeightLayout.
  int layout_;
  BufferId weights_;
};

}  // namespace gstcl
