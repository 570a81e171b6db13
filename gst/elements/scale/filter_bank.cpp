#include "gst/elements/scale/filter_bank.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <ranges>
#include <span>

namespace gstcl {
namespace {

// A tile can extend this far beyond the output.
constexpr int kColumnPadding = 16;

// The weights of consecutive input samples.
struct Taps {
  int get_end() const { return first + static_cast<int>(weights.size()); }

  int first;
  std::vector<double> weights;
};

// `ratio` is the distance between output samples. Both it and the result count input samples.
double get_support(ScaleMethod method, double ratio) {
  using enum ScaleMethod;
  if (method == kArea) return (ratio + 1) / 2;
  return (method == kLanczos ? 3 : method == kBicubic ? 2 : 1) * std::max(ratio, 1.0);
}

// `distance` is less than get_support().
double get_weight(ScaleMethod method, double distance, double ratio) {
  const double x = distance / std::max(ratio, 1.0);
  const double angle = std::numbers::pi * x;
  switch (method) {
    case ScaleMethod::kLanczos:
      return x < 1e-9 ? 1 : 3 * std::sin(angle) * std::sin(angle / 3) / (angle * angle);
    case ScaleMethod::kBicubic:
      return x < 1 ? 1 + x * x * (1.5 * x - 2.5) : 2 + x * (-4 + x * (2.5 - 0.5 * x));
    case ScaleMethod::kArea:
      return std::min({(ratio + 1) / 2 - distance, ratio, 1.0});
    default:
      return 1 - x;
  }
}

// Taps outside the input's picture count for its edge samples.
Taps make_taps(ScaleMethod method, const SampleLine& input, const SampleLine& output,
               bool is_flipped, int index) {
  const double scale =
      static_cast<double>(input.picture.get_length()) / output.picture.get_length();
  // The kernel replaces borders, so they only need to stay near the picture.
  const double position =
      std::clamp<double>(output.origin + std::min(index, output.count - 1) * output.step,
                         output.picture.begin - output.step, output.picture.end + output.step);
  const double offset =
      (is_flipped ? output.picture.end - position : position - output.picture.begin) * scale;
  const double center = (input.picture.begin + offset - input.origin) / input.step;
  const auto find_sample = [&](double pixel) {
    return std::clamp(static_cast<int>(std::floor((pixel - input.origin) / input.step + 0.5)), 0,
                      input.count - 1);
  };
  const int lowest = input.picture.begin > 0 ? find_sample(input.picture.begin + 0.5) : 0;
  const int highest = input.picture.end < input.pixel_count ? find_sample(input.picture.end - 0.5)
                                                            : input.count - 1;
  const auto clamp_index = [&](int sample) { return std::clamp(sample, lowest, highest); };
  const double ratio = scale * output.step / input.step;
  // Where the samples coincide, the other taps would fall on the zeros of the filter. A position
  // exactly between two samples takes the second, despite rounding errors.
  if (method == ScaleMethod::kNearest || (ratio == 1 && center == std::round(center)))
    return {clamp_index(static_cast<int>(std::floor(center + 0.5 + 1e-9))), {1}};
  const double support = get_support(method, ratio) - 1e-9;
  const int first = static_cast<int>(std::ceil(center - support));
  const int last = static_cast<int>(std::floor(center + support));
  Taps taps{clamp_index(first), std::vector<double>(clamp_index(last) - clamp_index(first) + 1)};
  double sum = 0;
  for (int sample = first; sample <= last; ++sample) {
    const double weight = get_weight(method, std::abs(sample - center), ratio);
    taps.weights[clamp_index(sample) - taps.first] += weight;
    sum += weight;
  }
  for (double& weight : taps.weights) weight /= sum;
  return taps;
}

// Each `shared_count` outputs share their first tap, and `block_size` interleave their weights.
ScaleAxis append_axis(FilterBank& bank, const std::vector<Taps>& outputs, int input_count,
                      size_t block_size, size_t shared_count) {
  std::vector<int> firsts;
  int tap_count = 0;
  for (const auto& shared : outputs | std::views::chunk(shared_count)) {
    firsts.push_back(std::ranges::min(shared | std::views::transform(&Taps::first)));
    for (const Taps& taps : shared) tap_count = std::max(tap_count, taps.get_end() - firsts.back());
  }
  for (int& first : firsts) first = std::min(first, input_count - tap_count);
  const ScaleAxis axis{static_cast<int>(bank.firsts.size()), static_cast<int>(bank.weights.size()),
                       tap_count, static_cast<int>(outputs.size() / block_size)};
  bank.firsts.append_range(firsts);
  bank.weights.resize(bank.weights.size() + outputs.size() * tap_count);
  for (size_t i = 0; i < outputs.size(); ++i) {
    size_t tap = outputs[i].first - firsts[i / shared_count];
    for (const double weight : outputs[i].weights) {
      bank.weights[axis.weight_offset + (i / block_size * tap_count + tap++) * block_size +
                   i % block_size] = static_cast<float>(weight);
    }
  }
  return axis;
}

std::vector<Taps> make_all_taps(ScaleMethod method, const SampleLine& input,
                                const SampleLine& output, bool is_flipped, int multiple) {
  std::vector<Taps> outputs;
  for (int i = 0; i < output.count || i % multiple != 0; ++i)
    outputs.push_back(make_taps(method, input, output, is_flipped, i));
  return outputs;
}

}  // namespace

ScaleAxis FilterBank::add_columns(ScaleMethod method, const SampleLine& input,
                                  const SampleLine& output, bool is_flipped) {
  return append_axis(*this, make_all_taps(method, input, output, is_flipped, kColumnPadding),
                     input.count, BLOCK_COLUMNS, 1);
}

ScaleAxis FilterBank::add_rows(ScaleMethod method, const SampleLine& input,
                               const SampleLine& output, bool is_flipped) {
  return append_axis(*this, make_all_taps(method, input, output, is_flipped, BLOCK_ROWS),
                     input.count, BLOCK_ROWS, BLOCK_ROWS);
}

int FilterBank::get_max_span(const ScaleAxis& axis, int count) const {
  int span = 0;
  for (const auto& tile :
       std::span(firsts).subspan(axis.first_offset, size_t{BLOCK_COLUMNS} * axis.block_count) |
           std::views::chunk(count))
    span = std::max(span, std::abs(tile.back() - tile.front()));
  return span + axis.tap_count;
}

}  // namespace gstcl
