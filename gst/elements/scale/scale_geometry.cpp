#include "gst/elements/scale/scale_geometry.hpp"

#include <algorithm>
#include <cmath>

namespace gstcl {
namespace {

Rectangle get_whole_frame(const GstVideoInfo& info) {
  return {{{0, info.width}, {0, info.height}}};
}

// Centers `length` pixels in `whole`. Borders cover whole chroma samples of each field, which have
// `multiple` pixels.
PixelRange center_range(double length, PixelRange whole, int multiple) {
  if (length >= whole.end || whole.end <= multiple) return whole;
  const int sample_count = std::max(static_cast<int>(std::lround(length / multiple)), 1);
  const int begin = (whole.end / multiple - sample_count) / 2 * multiple;
  return {begin, begin + sample_count * multiple};
}

}  // namespace

Orientation::Orientation(GstVideoOrientationMethod method) {
  const auto is_any = [&](std::initializer_list<GstVideoOrientationMethod> methods) {
    return std::ranges::contains(methods, method);
  };
  is_transposing = is_any({GST_VIDEO_ORIENTATION_90R, GST_VIDEO_ORIENTATION_90L,
                           GST_VIDEO_ORIENTATION_UL_LR, GST_VIDEO_ORIENTATION_UR_LL});
  is_flipped = {is_any({GST_VIDEO_ORIENTATION_90R, GST_VIDEO_ORIENTATION_180,
                        GST_VIDEO_ORIENTATION_HORIZ, GST_VIDEO_ORIENTATION_UR_LL}),
                is_any({GST_VIDEO_ORIENTATION_90L, GST_VIDEO_ORIENTATION_180,
                        GST_VIDEO_ORIENTATION_VERT, GST_VIDEO_ORIENTATION_UR_LL})};
}

ScaleGeometry::ScaleGeometry(const StreamFormat& input, const GstVideoInfo& output,
                             Orientation orientation, bool adds_borders)
    : orientation(orientation),
      window(input.window.value_or(get_whole_frame(input.info))),
      picture(get_whole_frame(output)) {
  double input_aspect = 1.0 * window[kWidth].get_length() * input.info.par_n / input.info.par_d /
                        window[kHeight].get_length();
  if (orientation.is_transposing) {
    std::swap(window[kWidth], window[kHeight]);
    input_aspect = 1 / input_aspect;
  }
  if (!adds_borders) return;
  const double width_per_height = input_aspect * output.par_d / output.par_n;
  const std::array lengths{output.height * width_per_height, output.width / width_per_height};
  const std::array multiples{1 << output.finfo->w_sub[1],
                             (GST_VIDEO_INFO_IS_INTERLACED(&output) ? 2 : 1)
                                 << output.finfo->h_sub[1]};
  // Negotiation may have rounded either side.
  for (const Axis axis : {kWidth, kHeight}) {
    if (std::abs(lengths.at(axis) - picture.at(axis).end) < multiples.at(axis)) return;
  }
  for (const Axis axis : {kWidth, kHeight})
    picture.at(axis) = center_range(lengths.at(axis), picture.at(axis), multiples.at(axis));
}

PositionMap ScaleGeometry::get_position_map() const {
  const auto map_axis = [&](Axis axis) {
    const bool is_flipped = orientation.is_flipped.at(axis);
    const double scale =
        (is_flipped ? -1.0 : 1.0) * picture.at(axis).get_length() / window.at(axis).get_length();
    return AxisMap{scale, (is_flipped ? picture.at(axis).end : picture.at(axis).begin) -
                              window.at(axis).begin * scale};
  };
  return {map_axis(kWidth), map_axis(kHeight), orientation.is_transposing};
}

}  // namespace gstcl
