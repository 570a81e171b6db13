#include "tests/reference/lens.hpp"

#include <algorithm>
#include <cmath>
#include <format>

namespace gstcl::test {
namespace {

std::array<double, 2> distort_ray(const Lens& lens, double x, double y) {
  const auto [k1, k2, p1, p2, k3, k4, k5, k6] = lens.coefficients;
  const double r = std::hypot(x, y);
  if (lens.is_fisheye) {
    const double theta = std::atan(r);
    const double radius = theta + k1 * std::pow(theta, 3) + k2 * std::pow(theta, 5) +
                          k3 * std::pow(theta, 7) + k4 * std::pow(theta, 9);
    return r > 0 ? std::array{x * radius / r, y * radius / r} : std::array{x, y};
  }
  const auto evaluate = [&](double a, double b, double c) {
    return 1 + a * std::pow(r, 2) + b * std::pow(r, 4) + c * std::pow(r, 6);
  };
  const double radial = evaluate(k1, k2, k3) / evaluate(k4, k5, k6);
  return {x * radial + 2 * p1 * x * y + p2 * (r * r + 2 * x * x),
          y * radial + p1 * (r * r + 2 * y * y) + 2 * p2 * x * y};
}

}  // namespace

std::string Lens::format_parameters() const {
  const auto [fx, fy, cx, cy] = camera;
  const auto [k1, k2, p1, p2, k3, k4, k5, k6] = coefficients;
  return std::format(
      "p,fx={},fy={},cx={},cy={},k1={},k2={},p1={},p2={},k3={},k4={},k5={},k6={},fisheye={:d}", fx,
      fy, cx, cy, k1, k2, p1, p2, k3, k4, k5, k6, is_fisheye);
}

Lens make_wide_angle_lens(Size size) {
  return {{0.7 * size.width, 0.72 * size.width, 0.49 * size.width, 0.52 * size.height},
          {-0.28, 0.09, 0.002, -0.003, -0.01, 0.02, 0.003, 0.001}};
}

Expected correct_lens(const Picture& input, const Lens& lens) {
  const auto sample = [=](int c, int x, int y) {
    const auto [fx, fy, cx, cy] = lens.camera;
    const auto [ray_x, ray_y] = distort_ray(lens, (x - cx) / fx, (y - cy) / fy);
    const double u = ray_x * fx + cx;
    const double v = ray_y * fy + cy;
    double sum = 0;
    for (int corner = 0; corner < 4; ++corner) {
      const int column = static_cast<int>(std::floor(u)) + corner % 2;
      const int row = static_cast<int>(std::floor(v)) + corner / 2;
      const int inner_column = std::clamp(column, 0, input.info.width - 1);
      const int inner_row = std::clamp(row, 0, input.info.height - 1);
      // Outside the frame, colors are black and alpha repeats.
      if (c < 3 && (inner_column != column || inner_row != row)) continue;
      sum += (1 - std::abs(u - column)) * (1 - std::abs(v - row)) *
             input.components[c].at(inner_column, inner_row);
    }
    return sum;
  };
  return {input.format(), input.size(), sample};
}

}  // namespace gstcl::test
