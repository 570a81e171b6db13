#include "gst/color/color_space.hpp"

#include "gst/color/channels.hpp"

namespace gstcl {
namespace {

constexpr Affine kIdentity{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

struct Luma {
  float red;
  float green;
  float blue;
};

Luma get_luma_weights(const GstVideoInfo& info) {
  // BT.601, as elsewhere in GStreamer, where the caps name no matrix.
  double red = 0.299;
  double blue = 0.114;
  gst_video_color_matrix_get_Kr_Kb(info.colorimetry.matrix, &red, &blue);
  return {static_cast<float>(red), static_cast<float>(1 - red - blue), static_cast<float>(blue)};
}

Affine get_range_matrix(const GstVideoInfo& info, bool inverted) {
  std::array<gint, GST_VIDEO_MAX_COMPONENTS> offsets{};
  std::array<gint, GST_VIDEO_MAX_COMPONENTS> scales{};
  gst_video_color_range_offsets(info.colorimetry.range, info.finfo, offsets.data(), scales.data());
  Affine range{};
  for (size_t c = 0; c < 3; ++c) {
    const size_t component = GST_VIDEO_INFO_IS_YUV(&info) ? c : 0;
    const auto scale = static_cast<float>(scales.at(component));
    const auto offset = static_cast<float>(offsets.at(component));
    range.at(c).at(c) = inverted ? 1 / scale : scale;
    range.at(c)[3] = inverted ? -offset / scale : offset;
  }
  return range;
}

}  // namespace

Affine get_codes_to_rgb(const GstVideoInfo& info) {
  const auto [r, g, b] = get_luma_weights(info);
  const Affine from_yuv{
      {{1, 0, 2 * (1 - r)}, {1, -2 * b * (1 - b) / g, -2 * r * (1 - r) / g}, {1, 2 * (1 - b), 0}}};
  return chain(get_range_matrix(info, true), GST_VIDEO_INFO_IS_YUV(&info) ? from_yuv : kIdentity);
}

Affine get_rgb_to_codes(const GstVideoInfo& info) {
  const auto [r, g, b] = get_luma_weights(info);
  const Affine to_yuv{{{r, g, b},
                       {r / (2 * b - 2), g / (2 * b - 2), 0.5},
                       {0.5, g / (2 * r - 2), b / (2 * r - 2)}}};
  return chain(GST_VIDEO_INFO_IS_RGB(&info) ? kIdentity : to_yuv, get_range_matrix(info, false));
}

std::array<float, 4> get_channel_codes(const GstVideoInfo& info, guint plane,
                                       std::array<float, 3> rgb) {
  const GstVideoFormatInfo& format = *info.finfo;
  const Affine matrix = get_rgb_to_codes(info);
  std::array<float, 4> codes{};
  codes.fill(static_cast<float>((1 << format.depth[0]) - 1));
  for (int c = 0; c < (GST_VIDEO_FORMAT_INFO_IS_GRAY(&format) ? 1 : 3); ++c) {
    if (format.plane[c] != plane) continue;
    const auto& [r, g, b, offset] = matrix.at(c);
    codes.at(get_color_channel(format, c)) = r * rgb[0] + g * rgb[1] + b * rgb[2] + offset;
  }
  return codes;
}

Affine chain(const Affine& first, const Affine& second) {
  Affine product{};
  for (size_t row = 0; row < 3; ++row) {
    for (size_t column = 0; column < 4; ++column) {
      double sum = column == 3 ? second.at(row)[3] : 0;
      for (size_t i = 0; i < 3; ++i) sum += double{second.at(row).at(i)} * first.at(i).at(column);
      product.at(row).at(column) = static_cast<float>(sum);
    }
  }
  return product;
}

}  // namespace gstcl
