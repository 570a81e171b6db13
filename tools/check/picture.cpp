#include "tools/check/picture.hpp"

#include <gst/video/video.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "gst/cl/gstclkeypointmeta.h"

namespace gstcl::check {
namespace {

// The samples of one component of a frame, in row-major order.
struct Component {
  int width;
  std::vector<int> samples;
};

Result<std::vector<Component>> read_components(GstSample* sample) {
  GstVideoInfo info;
  GstVideoFrame frame;
  if (!gst_video_info_from_caps(&info, gst_sample_get_caps(sample)) ||
      !gst_video_frame_map(&frame, &info, gst_sample_get_buffer(sample), GST_MAP_READ)) {
    return make_failure("The output frame cannot be mapped.");
  }
  std::vector<Component> components;
  for (guint c = 0; c < GST_VIDEO_FRAME_N_COMPONENTS(&frame); ++c) {
    Component& component = components.emplace_back(GST_VIDEO_FRAME_COMP_WIDTH(&frame, c));
    for (int y = 0; y < GST_VIDEO_FRAME_COMP_HEIGHT(&frame, c); ++y) {
      const guint8* row =
          GST_VIDEO_FRAME_COMP_DATA(&frame, c) + y * GST_VIDEO_FRAME_COMP_STRIDE(&frame, c);
      for (int x = 0; x < component.width; ++x) {
        const guint8* bytes = row + x * GST_VIDEO_FRAME_COMP_PSTRIDE(&frame, c);
        component.samples.push_back(info.finfo->bits > 8 ? GST_READ_UINT16_LE(bytes) : *bytes);
      }
    }
  }
  gst_video_frame_unmap(&frame);
  return components;
}

Result<std::vector<GstCLKeypoint>> read_keypoints(GstSample* sample) {
  const auto* meta = gst_buffer_get_cl_keypoint_meta(gst_sample_get_buffer(sample));
  if (!meta) return make_failure("The output frame has no keypoint meta.");
  g_autoptr(GBytes) bytes = nullptr;
  TRY(call_with_gerror(
      [&](GError** error) { gst_cl_keypoint_meta_read(meta, &bytes, nullptr, error); }));
  gsize size = 0;
  const auto* keypoints = static_cast<const GstCLKeypoint*>(g_bytes_get_data(bytes, &size));
  return std::vector(keypoints, keypoints + size / sizeof(GstCLKeypoint));
}

}  // namespace

Ref<GstSample> make_test_frame(int width, int height) {
  constexpr std::array kLeftColor{200, 100, 50, 255};
  constexpr std::array kRightColor{40, 60, 220, 255};
  std::minstd_rand random;
  std::vector<guint8> bytes;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      for (int c = 0; c < 4; ++c) {
        const double blob = std::sin(x / (3.0 + c)) * std::sin(y / (3.0 + c));
        const int level = 112 + static_cast<int>(110 * blob) + static_cast<int>(random() % 32);
        bytes.push_back(y >= 16 ? level : (x < 32 ? kLeftColor : kRightColor).at(c));
      }
    }
  }
  const Ref buffer(gst_buffer_new_memdup(bytes.data(), bytes.size()));
  GstVideoInfo info;
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_RGBA, width, height);
  const Ref caps(gst_video_info_to_caps(&info));
  return Ref(gst_sample_new(buffer.get(), caps.get(), nullptr, nullptr));
}

Status check_pixel(GstSample* frame, const KnownPixel& expected) {
  const std::vector<Component> components = TRY(read_components(frame));
  for (size_t c = 0; c < expected.color.size(); ++c) {
    const int actual = components.at(c).samples.at(expected.x);
    if (std::abs(actual - expected.color.at(c)) <= 1) continue;
    return make_failure(format_string("Component %zu at (%d, 0) is %d, but must be %d.", c,
                                      expected.x, actual, expected.color.at(c)));
  }
  return {};
}

Status compare_pixels(GstSample* actual, GstSample* expected, int tolerance) {
  const std::vector<Component> actual_components = TRY(read_components(actual));
  const std::vector<Component> expected_components = TRY(read_components(expected));
  for (size_t c = 0; c < expected_components.size(); ++c) {
    const auto& [width, expected_samples] = expected_components[c];
    if (c >= actual_components.size() ||
        actual_components[c].samples.size() != expected_samples.size()) {
      return make_failure("The output frame has the wrong size or format.");
    }
    for (size_t i = 0; i < expected_samples.size(); ++i) {
      const int sample = actual_components[c].samples[i];
      if (std::abs(sample - expected_samples[i]) <= tolerance) continue;
      return make_failure(
          format_string("Component %zu at (%zu, %zu) is %d, but the baseline kernel gives %d.", c,
                        i % width, i / width, sample, expected_samples[i]));
    }
  }
  return {};
}

Status compare_keypoints(GstSample* actual, GstSample* expected) {
  if (!gst_buffer_get_cl_keypoint_meta(gst_sample_get_buffer(expected))) return {};
  const std::vector<GstCLKeypoint> actual_list = TRY(read_keypoints(actual));
  const std::vector<GstCLKeypoint> expected_list = TRY(read_keypoints(expected));
  const size_t match_count = std::ranges::count_if(expected_list, [&](const GstCLKeypoint& point) {
    return std::ranges::any_of(actual_list, [&](const GstCLKeypoint& other) {
      return std::hypot(point.x - other.x, point.y - other.y, point.sigma - other.sigma) < 0.1;
    });
  });
  // Rounding decides whether a keypoint at a threshold is kept.
  if (match_count > 0 && 10 * match_count >= 9 * std::max(actual_list.size(), expected_list.size()))
    return {};
  return make_failure(format_string("%zu of %zu keypoints match the baseline kernels' %zu.",
                                    match_count, actual_list.size(), expected_list.size()));
}

}  // namespace gstcl::check
