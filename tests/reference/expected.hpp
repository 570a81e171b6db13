// What a filter must produce, sample by sample.
#pragma once

#include <optional>

#include "tests/support/picture.hpp"

namespace gstcl::test {

struct Expected {
  GstVideoFormat format;
  Size size;
  // Of a component at (x, y), unrounded unless `exact`.
  std::function<double(int, int, int)> sample;
  bool exact = false;
  // In codes. It replaces the accuracy of the depth.
  std::optional<double> tolerance = std::nullopt;

  Picture render() const { return Picture(format, size).fill(sample); }
};

Expected unchanged(const Picture& picture);

// Of one component, in dB. It leaves out `margin` samples at each edge.
double measure_psnr(const Picture& actual, const Picture& reference, int component = 0,
                    int margin = 0);

// Describes the first fault: a sample beyond the accuracy of its depth, or a bias. Looks at every
// `row_step`th row and the last.
std::optional<std::string> find_mismatch(const Picture& actual, const Expected& expected,
                                         int row_step = 1);

}  // namespace gstcl::test
