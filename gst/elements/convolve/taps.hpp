// The weights of a convolution.
#pragma once

#include <optional>
#include <vector>

#include "gst/support/result.hpp"

namespace gstcl {

using TapRow = std::vector<double>;

double sum_weights(const TapRow& row);

struct Taps {
  static constexpr size_t kMaxDimension = 31;
  static constexpr double kMaxSigma = 32;
  // Weights whose scaled sum is this close to 1 count as normalized.
  static constexpr double kUnitGainTolerance = 1e-4;

  static Status validate_rows(const std::vector<TapRow>& rows);
  // Detects whether `rows`, which must have passed validate_rows(), are separable.
  static Taps from_rows(const std::vector<TapRow>& rows);
  static Taps gaussian(double sigma) { return gaussian(sigma, sigma); }
  static Taps gaussian(double sigma_x, double sigma_y);

  bool is_separable() const { return rows.empty(); }
  int radius_x() const {
    return static_cast<int>((is_separable() ? horizontal : rows[0]).size() / 2);
  }
  int radius_y() const {
    return static_cast<int>((is_separable() ? vertical.size() : rows.size()) / 2);
  }
  // `x` and `y` are relative to the centre. Returns 0 outside the kernel.
  double at(int x, int y) const;
  double get_sum() const;
  bool operator==(const Taps&) const = default;

  // Either `horizontal` and `vertical` are set, or `rows` is.
  TapRow horizontal;
  TapRow vertical;
  std::vector<TapRow> rows;
};

}  // namespace gstcl
