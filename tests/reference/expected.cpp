#include "tests/reference/expected.hpp"

#include <algorithm>
#include <cmath>

#include "gst/support/result.hpp"

namespace gstcl::test {

Expected unchanged(const Picture& picture) {
  return {picture.format(), picture.size(),
          [=](int c, int x, int y) { return picture.components[c].at(x, y); }, true};
}

double measure_psnr(const Picture& actual, const Picture& reference, int component, int margin) {
  const Component& plane = actual.components[component];
  double squared_error = 0;
  double count = 0;
  for (int y = margin; y < plane.size.height - margin; ++y) {
    for (int x = margin; x < plane.size.width - margin; ++x) {
      const double error = plane.at(x, y) - reference.components[component].at(x, y);
      squared_error += error * error;
      ++count;
    }
  }
  return 20 * std::log10(actual.max() / std::sqrt(squared_error / count));
}

std::optional<std::string> find_mismatch(const Picture& actual, const Expected& expected,
                                         int row_step) {
  const std::string frame =
      format_string("%s %dx%d", actual.info.finfo->name, actual.info.width, actual.info.height);
  if (actual.format() != expected.format || actual.info.width != expected.size.width ||
      actual.info.height != expected.size.height) {
    return format_string("got %s, not %s %dx%d", frame.c_str(),
                         gst_video_format_to_string(expected.format), expected.size.width,
                         expected.size.height);
  }
  const double tolerance = expected.tolerance.value_or(expected.exact        ? 0
                                                       : actual.max() > 4095 ? 16
                                                                             : 1);
  double drift = 0;
  double count = 0;
  for (int c = 0; c < static_cast<int>(actual.components.size()); ++c) {
    const Component& component = actual.components[c];
    for (int y = 0; y < component.size.height; ++y) {
      if (y % row_step != 0 && y != component.size.height - 1) continue;
      for (int x = 0; x < component.size.width; ++x) {
        const double reference = std::clamp<double>(expected.sample(c, x, y), 0, actual.max());
        if (!(std::abs(component.at(x, y) - reference) <= tolerance)) {
          return format_string("%s: component %d at (%d, %d) is %d, not %.2f", frame.c_str(), c, x,
                               y, component.at(x, y), reference);
        }
        drift += component.at(x, y) - std::nearbyint(reference);
        ++count;
      }
    }
  }
  // Truncating instead of rounding would show as a drift of half a code.
  if (count > 1000 && std::abs(drift / count) > tolerance / 5) {
    return format_string("%s: biased by %.3f", frame.c_str(), drift / count);
  }
  return {};
}

}  // namespace gstcl::test
