#include "tests/reference/denoising.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gstcl::test {
namespace {

// The variance of white noise in each band.
constexpr std::array kBandGains{0.889, 0.0529, 0.0101, 0.00236};
constexpr int kBlockSize = 8;
using Block = std::array<double, size_t{kBlockSize} * kBlockSize>;

struct Image {
  Image(Size size, const std::function<double(int, int)>& get_value) : size(size) {
    for (int i = 0; i < size.width * size.height; ++i)
      values.push_back(get_value(i % size.width, i / size.width));
  }
  double operator()(int x, int y) const {
    return values[std::clamp(y, 0, size.height - 1) * size.width +
                  std::clamp(x, 0, size.width - 1)];
  }

  Size size;
  std::vector<double> values;
};

// The weighted sum of `get_value` over the offsets from -2 to 2 on both axes.
double sum_window(std::array<double, 5> weights, const std::function<double(int, int)>& get_value) {
  double sum = 0;
  for (int i = 0; i < 25; ++i)
    sum += weights.at(i % 5) * weights.at(i / 5) * get_value(i % 5 - 2, i / 5 - 2);
  return sum;
}

constexpr std::array kBinomial{1 / 16.0, 4 / 16.0, 6 / 16.0, 4 / 16.0, 1 / 16.0};

int reflect_index(int index, int count) {
  while (count > 1 && (index < 0 || index >= count))
    index = index < 0 ? -index : 2 * count - 2 - index;
  return index;
}

Image reduce_image(const Image& fine) {
  return {{(fine.size.width + 1) / 2, (fine.size.height + 1) / 2}, [&](int x, int y) {
            return sum_window(kBinomial, [&](int i, int j) {
              return fine(reflect_index(2 * x + i, fine.size.width),
                          reflect_index(2 * y + j, fine.size.height));
            });
          }};
}

double expand_image(const Image& coarse, int x, int y) {
  return 4 * sum_window(kBinomial, [&](int i, int j) {
           return (x + i) % 2 || (y + j) % 2 ? 0 : coarse((x + i) / 2, (y + j) / 2);
         });
}

Image filter_pyramid(const Image& image, double variance, size_t level = 0) {
  if (level == kBandGains.size()) return image;
  const Image coarse = reduce_image(image);
  const Image filtered = filter_pyramid(coarse, variance, level + 1);
  const Image band(image.size,
                   [&](int x, int y) { return image(x, y) - expand_image(coarse, x, y); });
  const double noise = variance * kBandGains.at(level);
  return {image.size, [&](int x, int y) {
            const double energy = sum_window({0.2, 0.2, 0.2, 0.2, 0.2}, [&](int i, int j) {
              return std::pow(band(x + i, y + j), 2);
            });
            const double detail = std::max(energy - 1.15 * noise, 0.0);
            return band(x, y) * detail / (detail + noise) + expand_image(filtered, x, y);
          }};
}

double get_basis(int frequency, int position) {
  const auto get_cosine = [](int k, int n) {
    return std::cos(std::numbers::pi * k * (n + 0.5) / kBlockSize) *
           std::sqrt((k == 0 ? 1.0 : 2.0) / kBlockSize);
  };
  return get_cosine(frequency % kBlockSize, position % kBlockSize) *
         get_cosine(frequency / kBlockSize, position / kBlockSize);
}

Block filter_block(const Image& noisy, const Image& estimate, double variance, int left, int top) {
  Block result{};
  for (int k = 0; std::cmp_less(k, result.size()); ++k) {
    double observed = 0;
    double expected = 0;
    for (int i = 0; std::cmp_less(i, result.size()); ++i) {
      observed += get_basis(k, i) * noisy(left + i % kBlockSize, top + i / kBlockSize);
      expected += get_basis(k, i) * estimate(left + i % kBlockSize, top + i / kBlockSize);
    }
    const double coefficient =
        k == 0 ? expected : observed * expected * expected / (expected * expected + variance);
    for (int i = 0; std::cmp_less(i, result.size()); ++i)
      result.at(i) += get_basis(k, i) * coefficient;
  }
  return result;
}

Image denoise_luma(const Image& noisy, double variance) {
  constexpr std::array<double, kBlockSize> kWindow{0.34, 0.43, 0.57, 0.66, 0.66, 0.57, 0.43, 0.34};
  const Image estimate = filter_pyramid(noisy, variance);
  Image result(noisy.size, [](int, int) { return 0; });
  for (int top = -kBlockSize / 2; top < noisy.size.height; top += kBlockSize / 2) {
    for (int left = -kBlockSize / 2; left < noisy.size.width; left += kBlockSize / 2) {
      for (int i = 0; const double value : filter_block(noisy, estimate, variance, left, top)) {
        const int x = left + i % kBlockSize;
        const int y = top + i++ / kBlockSize;
        if (x >= 0 && y >= 0 && x < noisy.size.width && y < noisy.size.height)
          result.values[y * noisy.size.width + x] +=
              value * kWindow.at(x - left) * kWindow.at(y - top);
      }
    }
  }
  return result;
}

}  // namespace

Expected denoise_frame(const Picture& input, double sigma) {
  std::vector<Image> images;
  const double variance = std::pow(sigma * (input.max() + 1) / 256, 2);
  for (const Component& component : input.components) {
    const Image noisy(component.size, [&](int x, int y) { return component.at(x, y); });
    images.push_back(images.empty() ? denoise_luma(noisy, variance)
                                    : filter_pyramid(noisy, variance));
  }
  return {input.format(), input.size(), [=](int c, int x, int y) { return images[c](x, y); }};
}

}  // namespace gstcl::test
