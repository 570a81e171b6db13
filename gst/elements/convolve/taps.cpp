#include "gst/elements/convolve/taps.hpp"

#include <cmath>
#include <functional>
#include <numeric>
#include <tuple>

#include "gst/support/bus.hpp"

namespace gstcl {
namespace {

// Keeps every sum far below the largest float.
constexpr double kMaxWeight = 1e9;

// The row and the column through the largest weight, if their product is the kernel to about a
// float's precision.
std::optional<Taps> separate_kernel(const std::vector<TapRow>& rows) {
  size_t pivot_x = 0;
  size_t pivot_y = 0;
  for (size_t y = 0; y < rows.size(); ++y) {
    for (size_t x = 0; x < rows[y].size(); ++x) {
      if (std::abs(rows[y][x]) > std::abs(rows[pivot_y][pivot_x]))
        std::tie(pivot_x, pivot_y) = std::pair(x, y);
    }
  }
  const double pivot = rows[pivot_y][pivot_x];
  Taps taps{.horizontal = rows[pivot_y]};
  double error = 0;
  double total = 0;
  for (const TapRow& row : rows) {
    taps.vertical.push_back(pivot == 0 ? 0 : row[pivot_x] / pivot);
    for (size_t x = 0; x < row.size(); ++x) {
      error += std::abs(row[x] - taps.vertical.back() * taps.horizontal[x]);
      total += std::abs(row[x]);
    }
  }
  return error <= 2e-7 * total ? std::optional(taps) : std::nullopt;
}

TapRow make_gaussian_row(double sigma) {
  const int radius = static_cast<int>(std::nearbyint(6 * sigma + 1)) / 2;
  TapRow row(2 * radius + 1, 1);
  for (int i = 1; i <= radius; ++i) {
    row[radius - i] = row[radius + i] = std::exp(-i * i / (2 * sigma * sigma));
  }
  const double sum = sum_weights(row);
  for (double& weight : row) weight /= sum;
  return row;
}

}  // namespace

double sum_weights(const TapRow& row) { return std::accumulate(row.begin(), row.end(), 0.0); }

Status Taps::validate_rows(const std::vector<TapRow>& rows) {
  const size_t width = rows.empty() ? 0 : rows[0].size();
  for (size_t y = 0; y < rows.size(); ++y) {
    if (rows[y].size() != width) {
      return make_settings_error(format_string(
          "The kernel's rows differ in length: row 1 has %zu values, but row %zu has %zu.", width,
          y + 1, rows[y].size()));
    }
    for (size_t x = 0; x < width; ++x) {
      if (std::abs(rows[y][x]) <= kMaxWeight) continue;
      return make_settings_error(format_string(
          "Value %zu in row %zu of the kernel is not a finite number from -1e9 to 1e9.", x + 1,
          y + 1));
    }
  }
  if (width > kMaxDimension || rows.size() > kMaxDimension) {
    return make_settings_error(format_string("The kernel is %zux%zu, but the maximum is %zux%zu.",
                                             width, rows.size(), kMaxDimension, kMaxDimension));
  }
  if (width % 2 == 0 || rows.size() % 2 == 0) {
    return make_settings_error(format_string(
        "The kernel is %zux%zu, but both dimensions must be odd.", width, rows.size()));
  }
  return {};
}

Taps Taps::from_rows(const std::vector<TapRow>& rows) {
  return separate_kernel(rows).value_or(Taps{.rows = rows});
}

Taps Taps::gaussian(double sigma_x, double sigma_y) {
  return {make_gaussian_row(sigma_x), make_gaussian_row(sigma_y)};
}

double Taps::get_sum() const {
  if (is_separable()) return sum_weights(horizontal) * sum_weights(vertical);
  return std::transform_reduce(rows.begin(), rows.end(), 0.0, std::plus(), sum_weights);
}

double Taps::at(int x, int y) const {
  if (std::abs(x) > radius_x() || std::abs(y) > radius_y()) return 0;
  x += radius_x();
  y += radius_y();
  return is_separable() ? horizontal[x] * vertical[y] : rows[y][x];
}

}  // namespace gstcl
