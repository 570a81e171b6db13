#include "tests/reference/color.hpp"

#include <algorithm>
#include <cmath>

namespace gstcl::test {
namespace {

double luma(const Rgba& color) { return 0.2126 * color[0] + 0.7152 * color[1] + 0.0722 * color[2]; }

// Between a format's codes and RGB, from ITU-R BT.601, BT.709 and BT.2020.
class Coding {
 public:
  explicit Coding(const GstVideoInfo& info)
      : is_rgb_(GST_VIDEO_INFO_IS_RGB(&info)),
        is_yuv_(GST_VIDEO_INFO_IS_YUV(&info)),
        max_((1 << info.finfo->depth[0]) - 1) {
    if (info.colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_BT709)
      std::tie(red_, blue_) = std::pair(0.2126, 0.0722);
    if (info.colorimetry.matrix == GST_VIDEO_COLOR_MATRIX_BT2020)
      std::tie(red_, blue_) = std::pair(0.2627, 0.0593);
    const double step = (max_ + 1) / 256;
    const bool is_full = info.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
    black_ = is_full ? 0 : 16 * step;
    luma_span_ = is_full ? max_ : 219 * step;
    chroma_span_ = is_full ? max_ : 224 * step;
    neutral_ = 128 * step;
  }

  Rgba decode(Rgba codes) const {
    const auto level = [&](double code) { return (code - black_) / luma_span_; };
    const double y = level(codes[0]);
    if (!is_yuv_)
      return {y, is_rgb_ ? level(codes[1]) : y, is_rgb_ ? level(codes[2]) : y, codes[3] / max_};
    const double b = y + 2 * (1 - blue_) * (codes[1] - neutral_) / chroma_span_;
    const double r = y + 2 * (1 - red_) * (codes[2] - neutral_) / chroma_span_;
    return {r, (y - red_ * r - blue_ * b) / (1 - red_ - blue_), b, codes[3] / max_};
  }

  Rgba encode(Rgba color) const {
    const auto [r, g, b, a] = color;
    const auto code = [&](double level) { return black_ + level * luma_span_; };
    if (is_rgb_) return {code(r), code(g), code(b), a * max_};
    const double y = red_ * r + (1 - red_ - blue_) * g + blue_ * b;
    return {code(y), neutral_ + chroma_span_ * (b - y) / (2 * (1 - blue_)),
            neutral_ + chroma_span_ * (r - y) / (2 * (1 - red_)), a * max_};
  }

 private:
  bool is_rgb_;
  bool is_yuv_;
  double max_;
  double red_ = 0.299;
  double blue_ = 0.114;
  double black_;
  double luma_span_;
  double chroma_span_;
  double neutral_;
};

int get_subsampling(const GstVideoInfo& info, int axis) {
  return 1 << (axis == 0 ? info.finfo->w_sub[1] : info.finfo->h_sub[1]);
}

// The offset of a chroma sample from its first pixel on `axis`, or nothing without subsampling.
std::optional<double> get_chroma_phase(const GstVideoInfo& info, int axis) {
  if (get_subsampling(info, axis) == 1) return {};
  return info.chroma_site &
                 (axis == 0 ? GST_VIDEO_CHROMA_SITE_H_COSITED : GST_VIDEO_CHROMA_SITE_V_COSITED)
             ? 0
             : (get_subsampling(info, axis) - 1) / 2.0;
}

bool has_same_chroma_grid(const GstVideoInfo& from, const GstVideoInfo& to, int axis) {
  return get_subsampling(from, axis) == get_subsampling(to, axis) &&
         get_chroma_phase(from, axis) == get_chroma_phase(to, axis);
}

using Taps = std::vector<std::pair<int, double>>;

Taps get_upsampling_taps(const GstVideoInfo& from, const GstVideoInfo& to, int axis, int pixel) {
  const auto phase = get_chroma_phase(from, axis);
  if (!phase) return {{pixel, 1}};
  if (has_same_chroma_grid(from, to, axis)) return {{pixel / 2, 1}};
  const double position = (pixel - *phase) / get_subsampling(from, axis);
  const int below = static_cast<int>(std::floor(position));
  return {{below, 1 - (position - below)}, {below + 1, position - below}};
}

Taps get_downsampling_taps(const GstVideoInfo& from, const GstVideoInfo& to, int axis, int sample) {
  const auto phase = get_chroma_phase(to, axis);
  if (!phase) return {{sample, 1}};
  if (*phase > 0 || has_same_chroma_grid(from, to, axis))
    return {{2 * sample, 0.5}, {2 * sample + 1, 0.5}};
  return {{2 * sample - 1, 0.25}, {2 * sample, 0.5}, {2 * sample + 1, 0.25}};
}

template <class Value>
double weighted_sum(const Taps& horizontal, const Taps& vertical, Size size, Value value) {
  double sum = 0;
  for (const auto& [y, weight_y] : vertical) {
    for (const auto& [x, weight_x] : horizontal) {
      sum += weight_x * weight_y *
             value(std::clamp(x, 0, size.width - 1), std::clamp(y, 0, size.height - 1));
    }
  }
  return sum;
}

// Decodes each pixel to RGB, applies `transform`, and encodes the result as `to`.
Expected recode(const Picture& input, const GstVideoInfo& to, const Transform& transform) {
  const auto sample = [=, decoder = Coding(input.info), encoder = Coding(to)](int c, int x, int y) {
    const GstVideoInfo& from = input.info;
    const auto code_at = [&](int px, int py) {
      Rgba codes{0, 0, 0, 1.0 * input.max()};
      for (size_t i = 0; i < input.components.size(); ++i) {
        const Component& plane = input.components[i];
        const auto stored = [&](int sx, int sy) { return plane.at(sx, sy); };
        if (i == 3 && !GST_VIDEO_INFO_HAS_ALPHA(&from) && GST_VIDEO_INFO_HAS_ALPHA(&to)) break;
        codes.at(i) = i == 0 || i == 3 || !input.is_yuv()
                          ? stored(std::min(px, from.width - 1), py)
                          : weighted_sum(get_upsampling_taps(from, to, 0, px),
                                         get_upsampling_taps(from, to, 1, py), plane.size, stored);
      }
      return encoder.encode(transform(decoder.decode(codes))).at(c);
    };
    if (c == 0 || c == 3 || !GST_VIDEO_INFO_IS_YUV(&to)) return code_at(x, y);
    // An odd width ends in a whole pair: full-sized planes repeat, and chroma is interpolated.
    const Size padded{GST_ROUND_UP_2(from.width), from.height};
    return weighted_sum(get_downsampling_taps(from, to, 0, x),
                        get_downsampling_taps(from, to, 1, y), padded, code_at);
  };
  return {to.finfo->format, input.size(), sample};
}

}  // namespace

Rgba invert(Rgba color) { return {1 - color[0], 1 - color[1], 1 - color[2], color[3]}; }

Rgba grayscale(Rgba color) { return {luma(color), luma(color), luma(color), color[3]}; }

Rgba sepia(Rgba color) {
  const auto [r, g, b, a] = color;
  return {0.393 * r + 0.769 * g + 0.189 * b, 0.349 * r + 0.686 * g + 0.168 * b,
          0.272 * r + 0.534 * g + 0.131 * b, a};
}

Transform table_transform(const std::vector<int>& table) {
  return [=](Rgba color) {
    const size_t channels = table.size() / 256;
    for (size_t c = 0; c < std::max<size_t>(channels, 3); ++c) {
      const double position = color.at(c) * 255;
      const size_t below = std::min(static_cast<size_t>(position), size_t{254});
      const auto entry = [&](size_t i) { return table[i * channels + c % channels] / 255.0; };
      color.at(c) =
          std::lerp(entry(below), entry(below + 1), position - static_cast<double>(below));
    }
    return color;
  };
}

Expected graded(const Picture& input, const Transform& transform, double strength) {
  GstVideoInfo to = input.info;
  if (GST_VIDEO_INFO_IS_GRAY(&to)) to.colorimetry.matrix = GST_VIDEO_COLOR_MATRIX_BT709;
  return graded(input, to, transform, strength);
}

Expected graded(const Picture& input, const GstVideoInfo& to, const Transform& transform,
                double strength) {
  const auto clamp_color = [](Rgba color) {
    for (double& level : color) level = std::clamp(level, 0.0, 1.0);
    return color;
  };
  return recode(input, to, [=](Rgba color) {
    const Rgba full = clamp_color(transform(clamp_color(color)));
    for (size_t i = 0; i < 4; ++i) color.at(i) = std::lerp(color.at(i), full.at(i), strength);
    return color;
  });
}

Expected converted(const Picture& input, const GstVideoInfo& to) {
  return recode(input, to, [](Rgba color) { return color; });
}

Expected decode_to_rgb(const Picture& picture) {
  return converted(picture, Picture(GST_VIDEO_FORMAT_RGBA, {1, 1}).info);
}

Rgba recode_pixel(Rgba codes, const GstVideoInfo& from, const GstVideoInfo& to,
                  const Transform& transform) {
  return Coding(to).encode(transform(Coding(from).decode(codes)));
}

Transform sampled(const Transform& transform, int size, bool trilinear) {
  return [=](Rgba color) {
    const double cell = 1.0 / (size - 1);
    Rgba corner{};
    std::array<double, 3> fraction{};
    for (size_t c = 0; c < 3; ++c) {
      corner.at(c) = std::min(std::floor(color.at(c) / cell), size - 2.0) * cell;
      fraction.at(c) = (color.at(c) - corner.at(c)) / cell;
    }
    Rgba result{0, 0, 0, color[3]};
    for (int k = 0; k < 8; ++k) {
      // A corner is on the tetrahedron if its far axes have the largest fractions.
      double product = 1;
      double min_upper = 1;
      double max_lower = 0;
      Rgba point = corner;
      for (size_t c = 0; c < 3; ++c) {
        const bool is_upper = k >> c & 1;
        point.at(c) += is_upper ? cell : 0;
        product *= is_upper ? fraction.at(c) : 1 - fraction.at(c);
        min_upper = is_upper ? std::min(min_upper, fraction.at(c)) : min_upper;
        max_lower = is_upper ? max_lower : std::max(max_lower, fraction.at(c));
      }
      const double weight = trilinear ? product : std::max(0.0, min_upper - max_lower);
      for (size_t c = 0; c < 3; ++c) result.at(c) += weight * transform(point).at(c);
    }
    return result;
  };
}

Rgba teal_and_orange(Rgba color) {
  const auto [r, g, b, a] = color;
  return {1.2 * r * r + 0.3 * g * (1 - b) - 0.05, g * (0.6 + 0.4 * r) + 0.1 * b,
          0.8 * b * (1.2 - r * g) + 0.1, a};
}

std::string format_cube(const Transform& transform, int size) {
  std::string content = "LUT_3D_SIZE " + std::to_string(size) + "\n";
  for (int i = 0; i < size * size * size; ++i) {
    const std::array index{i % size, i / size % size, i / size / size};
    const Rgba entry =
        transform({index[0] / (size - 1.0), index[1] / (size - 1.0), index[2] / (size - 1.0)});
    for (size_t c = 0; c < 3; ++c) {
      std::array<char, G_ASCII_DTOSTR_BUF_SIZE> digits{};
      content += g_ascii_formatd(digits.data(), digits.size(), "%.6f", entry.at(c));
      content += c < 2 ? ' ' : '\n';
    }
  }
  return content;
}

}  // namespace gstcl::test
