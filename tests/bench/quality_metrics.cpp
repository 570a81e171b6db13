#include "tests/bench/quality_metrics.hpp"

#include <cmath>

#include "tests/reference/expected.hpp"

namespace gstcl::bench {
namespace {

using test::Component;

// That of identical frames would be infinite.
constexpr double kMaxPsnr = 70;

double measure_block_ssim(const Component& actual, const Component& clean, int left, int top) {
  constexpr double kMeanTerm = 0.01 * 255 * 0.01 * 255;
  constexpr double kVarianceTerm = 0.03 * 255 * 0.03 * 255;
  double mean_a = 0;
  double mean_b = 0;
  double squares = 0;
  double products = 0;
  for (int i = 0; i < 64; ++i) {
    const double a = actual.at(left + i % 8, top + i / 8);
    const double b = clean.at(left + i % 8, top + i / 8);
    mean_a += a / 64;
    mean_b += b / 64;
    squares += (a * a + b * b) / 64;
    products += a * b / 64;
  }
  const double squared_means = mean_a * mean_a + mean_b * mean_b;
  return (2 * mean_a * mean_b + kMeanTerm) * (2 * (products - mean_a * mean_b) + kVarianceTerm) /
         ((squared_means + kMeanTerm) * (squares - squared_means + kVarianceTerm));
}

double measure_ssim(const Component& actual, const Component& clean) {
  double sum = 0;
  int count = 0;
  for (int y = 0; y + 8 <= clean.size.height; y += 8) {
    for (int x = 0; x + 8 <= clean.size.width; x += 8, ++count)
      sum += measure_block_ssim(actual, clean, x, y);
  }
  return sum / count;
}

double measure_flicker(const Clip& actual, const Clip& clean, size_t frame) {
  const auto get_error = [&](size_t index, size_t i) {
    return actual[index].components[0].samples[i] - clean[index].components[0].samples[i];
  };
  const size_t count = clean[0].components[0].samples.size();
  double sum = 0;
  for (size_t i = 0; i < count; ++i)
    sum += std::pow(get_error(frame, i) - get_error(frame - 1, i), 2);
  return std::sqrt(sum / static_cast<double>(count));
}

}  // namespace

Quality measure_quality(const Clip& actual, const Clip& clean) {
  Quality quality;
  const auto count = static_cast<double>(clean.size());
  for (size_t i = 0; i < clean.size(); ++i) {
    const auto get_psnr = [&](int component) {
      return std::fmin(test::measure_psnr(actual.at(i), clean[i], component), kMaxPsnr);
    };
    quality.luma_psnr += get_psnr(0) / count;
    quality.chroma_psnr += (get_psnr(1) + get_psnr(2)) / 2 / count;
    quality.ssim += measure_ssim(actual[i].components[0], clean[i].components[0]) / count;
    if (i > 0) quality.flicker += measure_flicker(actual, clean, i) / (count - 1);
  }
  return quality;
}

}  // namespace gstcl::bench
