#include "gst/base/pixel_pass.hpp"

#include "gst/color/channels.hpp"
#include "kernels/common/frame_kinds.h"

namespace gstcl {
namespace {

int get_kind(const GstVideoFormatInfo& format) {
  if (GST_VIDEO_FORMAT_INFO_IS_GRAY(&format)) return GRAY;
  if (format.n_planes > 1) return format.n_planes == 2 ? SEMI_PLANAR : PLANAR;
  return is_packed_422(format) ? PACKED_422 : PACKED_444;
}

int get_siting(const GstVideoInfo& info, Axis axis) {
  return is_chroma_cosited(info, axis) ? COSITED : CENTERED;
}

// 4:1:1 does not count: the reader interpolates it for each pixel and then treats it as 4:4:4.
bool is_halved(const GstVideoInfo& info, Axis axis) { return get_chroma_shift(info, axis) == 1; }

// Chroma with the same siting on both sides is not interpolated, which would blur it.
int get_resampling(const GstVideoInfo& info, const GstVideoInfo& other, Axis axis) {
  if (!is_halved(info, axis)) return FULL;
  const int siting = get_siting(info, axis);
  return is_halved(other, axis) && siting == get_siting(other, axis) ? BLOCKWISE : siting;
}

void define_format(Launch& launch, const std::string& prefix, const GstVideoInfo& info,
                   const GstVideoInfo& other, int alpha_channel) {
  launch.define_macro(prefix + "_KIND", get_kind(*info.finfo));
  for (int c = 0; c < 3; ++c) {
    launch.define_macro(prefix + "_C" + std::to_string(c), get_color_channel(*info.finfo, c));
  }
  launch.define_macro(prefix + "_ALPHA", alpha_channel);
  launch.define_macro(prefix + "_X", get_resampling(info, other, kWidth));
  launch.define_macro(prefix + "_Y", get_resampling(info, other, kHeight));
  if (is_big_endian(*info.finfo)) launch.define_macro(prefix + "_BIG_ENDIAN", 1);
}

}  // namespace

int get_chroma_shift(const GstVideoInfo& info, Axis axis) {
  return static_cast<int>(axis == kWidth ? info.finfo->w_sub[1] : info.finfo->h_sub[1]);
}

bool is_chroma_cosited(const GstVideoInfo& info, Axis axis) {
  const int flag =
      axis == kWidth ? GST_VIDEO_CHROMA_SITE_H_COSITED : GST_VIDEO_CHROMA_SITE_V_COSITED;
  return (info.chroma_site & flag) != 0;
}

void add_frames(Launch& launch, const StreamFormat& input, const StreamFormat& output,
                bool is_resampled) {
  const GstVideoInfo& from = input.info;
  const GstVideoInfo& to = output.info;
  // In component order, which also covers YV12 and GBR.
  for (size_t c = 0; c < input.planes.size(); ++c)
    launch.add_input(input.planes[from.finfo->plane[c]]);
  for (size_t c = 0; c < output.planes.size(); ++c)
    launch.add_output(output.planes[to.finfo->plane[c]]);
  // Padding is copied like alpha, but must never become alpha.
  const bool is_opaque = !GST_VIDEO_INFO_HAS_ALPHA(&from) && GST_VIDEO_INFO_HAS_ALPHA(&to);
  define_format(launch, "SRC", from, is_resampled ? from : to,
                is_opaque ? -1 : get_alpha_channel(*from.finfo));
  define_format(launch, "DST", to, is_resampled ? to : from, get_alpha_channel(*to.finfo));
  if (from.finfo->w_sub[1] == 2) launch.define_macro("SRC_411", get_siting(from, kWidth));
}

Pass make_pixel_pass(const DeviceProfile& profile, const PixelKernel& kernel,
                     const StreamFormat& input, const StreamFormat& output) {
  const auto is_either_halved = [&](Axis axis) {
    return is_halved(input.info, axis) || is_halved(output.info, axis);
  };
  const auto complete_launch = [&](Launch launch, int width) {
    add_frames(launch, input, output);
    launch.add_value(Layout{.width = width, .height = output.get_height()})
        .set_grid(width, output.get_height());
    kernel.add_settings(launch);
    return launch;
  };
  const Plane& written = output.planes[0];
  const Task task{
      .pixel_bytes = std::max(input.planes[0].pixel_bytes, written.pixel_bytes),
      .channels =
          GST_VIDEO_INFO_IS_GRAY(&input.info) && GST_VIDEO_INFO_IS_GRAY(&output.info) ? 1 : 3,
      .has_aligned_rows =
          !kernel.is_memory_bound || written.pixel_bytes != 4 || written.row_alignment == 16,
      .row_multiple = is_either_halved(kHeight) ? 2 : 1};
  const int width = output.info.width;
  Pass pass;
  pass.add_tuned(profile.tuning.per_pixel, task, [&](const Schedule& schedule) {
    // A lane of the tuned kernel holds a pair of pixels if they share their chroma.
    return complete_launch({profile, kernel.tuned, schedule},
                           is_either_halved(kWidth) ? (width + 1) / 2 : width);
  });
  return pass.add_candidate(complete_launch(Launch::make_baseline(profile, kernel.baseline), width)
                                .without_specializations());
}

}  // namespace gstcl
