#include "tests/reference/resampling.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace gstcl::test {
namespace {

using Taps = std::vector<std::pair<int, double>>;

// Sample i of a component is at (first + i * step) / length of the frame's side.
struct Grid {
  Grid(const GstVideoInfo& info, int component, int axis)
      : length(axis == 0 ? info.width : info.height),
        step(component % 3 == 0 ? 1
                                : 1 << (axis == 0 ? info.finfo->w_sub[1] : info.finfo->h_sub[1])),
        first(info.chroma_site & (axis == 0 ? GST_VIDEO_CHROMA_SITE_H_COSITED
                                            : GST_VIDEO_CHROMA_SITE_V_COSITED)
                  ? 0.5
                  : step / 2.0) {}

  int length;
  int step;
  double first;
};

double get_sinc(double x) {
  return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
}

double evaluate_filter(const std::string& method, double x) {
  if (method == "lanczos") return x < 3 ? get_sinc(x) * get_sinc(x / 3) : 0;
  if (method == "bilinear") return std::max(1 - x, 0.0);
  if (x < 1) return 1.5 * x * x * x - 2.5 * x * x + 1;
  return x < 2 ? -0.5 * x * x * x + 2.5 * x * x - 4 * x + 2 : 0;
}

Taps get_taps(const std::string& method, Grid from, Grid to, int index, bool is_mirrored = false) {
  const double position = to.first + index * to.step;
  const double center =
      ((is_mirrored ? to.length - position : position) * from.length / to.length - from.first) /
      from.step;
  const double ratio = 1.0 * to.step * from.length / to.length / from.step;
  const double width = std::max(ratio, 1.0);
  const int last = (from.length - 1) / from.step;
  if (method == "nearest")
    return {{std::clamp(static_cast<int>(std::floor(center + 0.5 + 1e-9)), 0, last), 1}};
  Taps taps;
  double sum = 0;
  for (int i = static_cast<int>(center - 3 * width) - 1; i < center + 3 * width; ++i) {
    const double overlap =
        std::min(i + 0.5, center + ratio / 2) - std::max(i - 0.5, center - ratio / 2);
    const double weight = method == "area" ? std::max(overlap, 0.0)
                                           : evaluate_filter(method, std::abs(i - center) / width);
    taps.emplace_back(std::clamp(i, 0, last), weight);
    sum += weight;
  }
  for (auto& [sample, weight] : taps) weight /= sum;
  return taps;
}

// At the position of the output's sample (x, y) of `output_component`.
double resample_component(const Picture& input, int c, const GstVideoInfo& to, int output_component,
                          const std::string& method, bool is_mirrored, int x, int y) {
  const GstVideoInfo& from = input.info;
  const bool is_weighted =
      c < 3 && GST_VIDEO_INFO_HAS_ALPHA(&from) && GST_VIDEO_INFO_HAS_ALPHA(&to);
  const std::array grids{Grid(from, c, 0), Grid(from, c, 1)};
  const auto get_alpha = [&](int column, int row) {
    double sum = 0;
    for (int k = 0; k < 4; ++k) {
      sum += input.components[3].at(
          std::min(column * grids[0].step + k % 2 * (grids[0].step - 1), from.width - 1),
          std::min(row * grids[1].step + k / 2 * (grids[1].step - 1), from.height - 1));
    }
    return sum / 4 + 1e-7 * input.max();
  };
  const Taps columns = get_taps(method, grids[0], Grid(to, output_component, 0), x, is_mirrored);
  double sum = 0;
  double total_weight = 0;
  for (const auto& [row, row_weight] :
       get_taps(method, grids[1], Grid(to, output_component, 1), y)) {
    for (const auto& [column, column_weight] : columns) {
      const double weight = row_weight * column_weight * (is_weighted ? get_alpha(column, row) : 1);
      sum += weight * input.components[c].at(column, row);
      total_weight += weight;
    }
  }
  return sum / total_weight;
}

}  // namespace

Expected resample(const Picture& input, const GstVideoInfo& to, const std::string& method,
                  const Transform& transform, bool is_mirrored) {
  const int step_x = Grid(to, 1, 0).step;
  const int step_y = Grid(to, 1, 1).step;
  // YUV keeps its channels on their own grids. RGB gives all of them at the output's sample.
  const auto get_pixel = [=](int output_c, int x, int y) {
    Rgba codes{0, 0, 0, 1.0 * input.max()};
    for (int c = 0;
         c < (GST_VIDEO_INFO_HAS_ALPHA(&input.info) && GST_VIDEO_INFO_HAS_ALPHA(&to) ? 4 : 3);
         ++c) {
      const bool is_chroma = (input.is_yuv() ? c : output_c) % 3 != 0;
      if (std::cmp_greater_equal(c, input.components.size())) continue;
      codes.at(c) = resample_component(input, c, to, is_chroma, method, is_mirrored,
                                       is_chroma ? x / step_x : x, is_chroma ? y / step_y : y);
    }
    return recode_pixel(codes, input.info, to, transform).at(output_c);
  };
  const auto sample = [=](int c, int x, int y) {
    if (c % 3 == 0) return get_pixel(c, x, y);
    double sum = 0;
    for (int k = 0; k < step_x * step_y; ++k)
      sum += get_pixel(c, std::min(x * step_x + k % step_x, to.width - 1),
                       std::min(y * step_y + k / step_x, to.height - 1));
    return sum / (step_x * step_y);
  };
  return {to.finfo->format, {to.width, to.height}, sample};
}

GstVideoInfo make_resized_info(const GstVideoInfo& info, Size size) {
  GstVideoInfo resized = Picture(info.finfo->format, size).info;
  resized.colorimetry = info.colorimetry;
  resized.chroma_site = info.chroma_site;
  return resized;
}

}  // namespace gstcl::test
