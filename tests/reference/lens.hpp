// Lens correction, from the camera models in OpenCV's documentation.
#pragma once

#include "tests/reference/expected.hpp"

namespace gstcl::test {

struct Lens {
  // As the `parameters` property of examples/kernels/lens.cl.
  std::string format_parameters() const;

  // fx, fy, cx and cy.
  std::array<double, 4> camera;
  // k1, k2, p1, p2, k3, k4, k5 and k6. The fisheye model uses k1 to k4.
  std::array<double, 8> coefficients;
  bool is_fisheye = false;
};

// A barrel distortion for frames of `size`.
Lens make_wide_angle_lens(Size size);

// For gray and RGB.
Expected correct_lens(const Picture& input, const Lens& lens);

}  // namespace gstcl::test
