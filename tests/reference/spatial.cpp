#include "tests/reference/spatial.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "gst/support/result.hpp"

namespace gstcl::test {

int inside(int position, int size, bool replicate) {
  if (replicate || size == 1) return std::clamp(position, 0, size - 1);
  while (position < 0 || position >= size) {
    position = position < 0 ? -position : 2 * (size - 1) - position;
  }
  return position;
}

namespace {

int get_sample(const Component& component, int x, int y, bool replicate) {
  return component.at(inside(x, component.size.width, replicate),
                      inside(y, component.size.height, replicate));
}

// The components whose differences weight the neighbors of component `c`.
std::vector<int> get_range_components(const Picture& picture, int c) {
  if (picture.is_rgb()) return {0, 1, 2};
  return c == 0 ? std::vector{0} : std::vector{1, 2};
}

Kernel make_gaussian_kernel(double sigma_x, double sigma_y) {
  Kernel kernel;
  for (const double row_weight : gaussian_weights(sigma_y)) {
    for (double& weight : kernel.emplace_back(gaussian_weights(sigma_x))) weight *= row_weight;
  }
  return kernel;
}

// In samples of the input component, where sample i covers [i, i + 1].
struct Window {
  double get_overlap(int index) const {
    return std::min<double>(index + 1, end) - std::max<double>(index, begin);
  }

  double begin;
  double end;
};

// One axis of one component in an area resize.
struct AreaResampling {
  // Centred on the position of output sample `index`, but shifted to lie inside the component.
  Window get_window(int index) const {
    if (output_count == 1) return {0, 1.0 * input_count};
    // In luma pixels from the edge of the frame.
    const double first_position = is_cosited ? 0.5 : subsampling / 2.0;
    const double input_position = (first_position + index * subsampling) * ratio;
    const double centre = (input_position - first_position) / subsampling + 0.5;
    const double begin = std::clamp(centre - ratio / 2, 0.0, input_count - ratio);
    return {begin, begin + ratio};
  }

  double ratio;
  int subsampling;
  bool is_cosited;
  int input_count;
  int output_count;
};

}  // namespace

Expected pyr_down(const Picture& input, Size size) {
  const auto sample = [=](int c, int x, int y) {
    constexpr std::array kTaps{1, 4, 6, 4, 1};
    int sum = 0;
    for (int j = 0; j < 5; ++j) {
      for (int i = 0; i < 5; ++i) {
        sum += kTaps.at(j) * kTaps.at(i) *
               get_sample(input.components[c], 2 * x + i - 2, 2 * y + j - 2, false);
      }
    }
    return (sum + 128) >> 8;
  };
  return {input.format(), size, sample, true};
}

Expected pyr_up(const Picture& input) {
  const auto sample = [=](int c, int x, int y) {
    const Component& from = input.components[c];
    constexpr std::array<std::array<int, 3>, 2> kTaps{{{1, 6, 1}, {0, 4, 4}}};
    int sum = 0;
    for (int j = 0; j < 3; ++j) {
      for (int i = 0; i < 3; ++i) {
        sum += kTaps.at(y % 2).at(j) * kTaps.at(x % 2).at(i) *
               from.at(inside(x / 2 + i - 1, from.size.width, i > 0),
                       inside(y / 2 + j - 1, from.size.height, j > 0));
      }
    }
    return (sum + 32) >> 6;
  };
  return {input.format(), {2 * input.info.width, 2 * input.info.height}, sample, true};
}

Picture gaussian_level(Picture input, int level) {
  for (int i = 0; i < level; ++i) input = pyr_down(input).render();
  return input;
}

Expected laplacian_level(const Picture& input, int level) {
  const Picture fine = gaussian_level(input, level);
  const auto sample = [=, coarse = pyr_up(gaussian_level(fine, 1))](int c, int x, int y) {
    return fine.components[c].at(x, y) - coarse.sample(c, x, y) + (fine.max() + 1) / 2.0;
  };
  return {input.format(), fine.size(), sample, true};
}

std::vector<double> gaussian_weights(double sigma) {
  const int taps = static_cast<int>(std::lrint(6 * sigma + 1)) | 1;
  std::vector<double> weights;
  for (int x = -taps / 2; x <= taps / 2; ++x) {
    weights.push_back(x == 0 ? 1 : std::exp(-0.5 * std::pow(x / sigma, 2)));
  }
  const double total = std::reduce(weights.begin(), weights.end());
  for (double& weight : weights) weight /= total;
  return weights;
}

Kernel gaussian_kernel(double sigma) {
  Kernel kernel = make_gaussian_kernel(sigma, sigma);
  kernel.gaussian_sigma = sigma;
  return kernel;
}

std::string format_kernel(const Kernel& kernel) {
  std::string rows;
  for (const auto& row : kernel) {
    std::string values;
    for (const double value : row) values += format_string(",%.17g", value);
    rows += ",<" + values.substr(1) + ">";
  }
  return "<" + rows.substr(1) + ">";
}

Expected convolved(const Picture& input, const Convolution& convolution) {
  Kernel chroma_kernel = convolution.kernel;
  if (const auto sigma = chroma_kernel.gaussian_sigma) {
    chroma_kernel = make_gaussian_kernel(*sigma / (1 << input.info.finfo->w_sub[1]),
                                         *sigma / (1 << input.info.finfo->h_sub[1]));
  }
  const auto sample = [=](int c, int x, int y) -> double {
    if (c == 3) return input.components[c].at(x, y);
    const bool is_chroma = input.is_yuv() && c > 0;
    const Kernel& kernel = is_chroma ? chroma_kernel : convolution.kernel;
    const int zero_code = is_chroma ? (input.max() + 1) / 2 : 0;
    const auto height = static_cast<int>(kernel.size());
    const auto width = static_cast<int>(kernel[0].size());
    double sum = 0;
    for (int j = 0; j < height; ++j) {
      for (int i = 0; i < width; ++i) {
        sum += kernel[j][i] * (get_sample(input.components[c], x + i - width / 2,
                                          y + j - height / 2, convolution.replicate) -
                               zero_code);
      }
    }
    return sum * convolution.scale + (is_chroma ? zero_code : convolution.bias);
  };
  return {input.format(), input.size(), sample};
}

Expected sobel_magnitude(const Picture& input) {
  const Expected horizontal = convolved(input, {{{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}}});
  const Expected vertical = convolved(input, {{{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}}});
  const auto sample = [=](int c, int x, int y) {
    if (c == 3) return horizontal.sample(c, x, y);
    const double zero_code = input.is_yuv() && c > 0 ? (input.max() + 1) / 2.0 : 0;
    return std::hypot(horizontal.sample(c, x, y) - zero_code,
                      vertical.sample(c, x, y) - zero_code) /
               4 +
           zero_code;
  };
  return {input.format(), input.size(), sample};
}

Expected half_mean(const Picture& input, Size size) {
  const auto sample = [=](int c, int x, int y) {
    int sum = 0;
    for (int i = 0; i < 4; ++i) {
      sum += get_sample(input.components[c], 2 * x + i % 2, 2 * y + i / 2, true);
    }
    return (sum + 2) >> 2;
  };
  return {input.format(), size, sample, true};
}

Expected area_mean(const Picture& input, Size size) {
  const auto sample = [=, output = Picture(input.format(), size)](int c, int x, int y) {
    const GstVideoInfo& info = input.info;
    const Component& component = input.components[c];
    const Size output_size = output.components[c].size;
    const Window columns = AreaResampling{1.0 * info.width / size.width, 1 << info.finfo->w_sub[c],
                                          (info.chroma_site & GST_VIDEO_CHROMA_SITE_H_COSITED) != 0,
                                          component.size.width, output_size.width}
                               .get_window(x);
    const Window rows = AreaResampling{1.0 * info.height / size.height, 1 << info.finfo->h_sub[c],
                                       (info.chroma_site & GST_VIDEO_CHROMA_SITE_V_COSITED) != 0,
                                       component.size.height, output_size.height}
                            .get_window(y);
    double sum = 0;
    for (int j = static_cast<int>(rows.begin); j < rows.end; ++j) {
      for (int i = static_cast<int>(columns.begin); i < columns.end; ++i) {
        sum += get_sample(component, i, j, true) * columns.get_overlap(i) * rows.get_overlap(j);
      }
    }
    return sum / ((columns.end - columns.begin) * (rows.end - rows.begin));
  };
  return {input.format(), size, sample};
}

Expected fed_resize(const Picture& input, Size size) {
  const bool is_exact_half =
      input.info.width == 2 * size.width && input.info.height == 2 * size.height;
  return is_exact_half ? half_mean(input, size) : area_mean(input, size);
}

Expected bilateral(const Picture& input, BilateralSettings settings) {
  if (settings.sigma_color == 0 || settings.sigma_space == 0) return unchanged(input);
  const int requested_radius = settings.diameter > 0
                                   ? settings.diameter / 2
                                   : static_cast<int>(std::lrint(1.5 * settings.sigma_space));
  const int radius = std::clamp(requested_radius, 1, 32);
  const double sigma_color = settings.sigma_color * input.max() / 255;
  const auto sample = [=](int c, int x, int y) {
    const std::vector<int> range_components = get_range_components(input, c);
    double sum = 0;
    double total = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
      for (int dx = -radius; dx <= radius; ++dx) {
        if (dx * dx + dy * dy > radius * radius) continue;
        const auto neighbor = [&](int component) {
          return get_sample(input.components[component], x + dx, y + dy, settings.replicate);
        };
        double difference = 0;
        for (const int k : range_components)
          difference += std::abs(neighbor(k) - input.components[k].at(x, y));
        const double weight =
            std::exp(-(dx * dx + dy * dy) / (2 * settings.sigma_space * settings.sigma_space)) *
            std::exp(-difference * difference / (2 * sigma_color * sigma_color));
        sum += weight * neighbor(c);
        total += weight;
      }
    }
    return sum / total;
  };
  return {input.format(), input.size(), sample};
}

}  // namespace gstcl::test
