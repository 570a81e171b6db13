// The spatial filters, implemented directly from their definitions.
#pragma once

#include "tests/reference/expected.hpp"

namespace gstcl::test {

// Maps `position` into [0, size) by the border mode.
int inside(int position, int size, bool replicate);

inline Size rounded_up_half(Size size) { return {(size.width + 1) / 2, (size.height + 1) / 2}; }

Expected pyr_down(const Picture& input, Size size);
inline Expected pyr_down(const Picture& input) {
  return pyr_down(input, rounded_up_half(input.size()));
}

Expected pyr_up(const Picture& input);
Picture gaussian_level(Picture input, int level);
Expected laplacian_level(const Picture& input, int level);

// Rows of weights.
struct Kernel : std::vector<std::vector<double>> {
  using vector::vector;

  // Set for the `gaussian` preset, which has fewer taps on subsampled planes.
  std::optional<double> gaussian_sigma;
};

struct Convolution {
  Kernel kernel;
  double scale = 1;
  double bias = 0;
  bool replicate = false;
};

std::vector<double> gaussian_weights(double sigma);
Kernel gaussian_kernel(double sigma);
// "<<1,2,1>>", the text of the `kernel` property.
std::string format_kernel(const Kernel& kernel);
Expected convolved(const Picture& input, const Convolution& convolution);
// The `gradient` preset at its default scale and bias.
Expected sobel_magnitude(const Picture& input);

Expected half_mean(const Picture& input, Size size);
Expected area_mean(const Picture& input, Size size);
// The output of `clfedresize` if `size` is requested explicitly.
Expected fed_resize(const Picture& input, Size size);

struct BilateralSettings {
  int diameter = 5;
  double sigma_color = 25;
  double sigma_space = 3;
  bool replicate = false;
};

Expected bilateral(const Picture& input, BilateralSettings settings = {});

}  // namespace gstcl::test
