#include "gst/elements/convolve/blur.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace gstcl {
namespace {

const ProgramSource kBlur("convolve/blur");

constexpr int kMaxUnrolledRadius = 15;

bool is_symmetric_mean(const TapRow& row) {
  const double sum = sum_weights(row);
  return std::ranges::equal(row, row | std::views::reverse) &&
         std::ranges::all_of(row, [=](double weight) { return weight / sum >= 0; });
}

}  // namespace

std::optional<Blur> Blur::from_taps(const Taps& taps, double scale) {
  if (!taps.is_separable() || std::max(taps.radius_x(), taps.radius_y()) > kMaxRadius ||
      std::abs(sum_weights(taps.horizontal) * sum_weights(taps.vertical) * scale - 1) >
          Taps::kUnitGainTolerance ||
      !is_symmetric_mean(taps.horizontal) || !is_symmetric_mean(taps.vertical)) {
    return {};
  }
  Blur blur;
  blur.weights_ = {to_fractions(taps.horizontal), to_fractions(taps.vertical)};
  blur.radius_ = {taps.radius_x(), taps.radius_y()};
  return blur;
}

// Rounds the cumulative sums, so that rounding errors do not accumulate.
Blur::Fractions Blur::to_fractions(const TapRow& row) {
  const size_t centre = row.size() / 2;
  const double unit = 65536 / sum_weights(row);
  Fractions fractions{};
  double sum = 0;
  for (size_t i = 0; i <= centre; ++i) {
    const double previous_sum = std::round(sum);
    sum += (i == 0 ? 1 : 2) * row[centre + i] * unit;
    fractions.at(i) =
        static_cast<cl_uint>(std::min(std::round(sum) - previous_sum, 65535.0)) * 0x10001;
  }
  return fractions;
}

void Blur::add_candidates(Pass& pass, const DeviceProfile& profile, const Plane& input,
                          const Plane& output, Border border, int alpha) const {
  pass.add_tuned(profile.tuning.blur, input.get_task(), [&](const Schedule& schedule) {
    Launch launch(profile, kBlur, schedule);
    launch.add_input(input).add_output(output).add_value(weights_).add_value(radius_).add_value(
        border);
    if (std::max(radius_[0], radius_[1]) <= kMaxUnrolledRadius) {
      launch.specialize("RADIUS_X", radius_[0]).specialize("RADIUS_Y", radius_[1]);
    }
    return launch.define_macro("ALPHA", alpha);
  });
}

}  // namespace gstcl
