// The position of each component within a pixel of its plane.
#pragma once

#include <gst/video/video.h>

#include <array>
#include <string_view>

namespace gstcl {

// YUY2 and similar formats, where one pixel of the plane holds two luma samples.
inline bool is_packed_422(const GstVideoFormatInfo& format) {
  return format.n_planes == 1 && format.w_sub[1] == 1;
}

// GST_VIDEO_FORMAT_FLAG_LE is missing from some little-endian formats, such as Y210.
inline bool is_big_endian(const GstVideoFormatInfo& format) {
  return std::string_view(format.name).ends_with("BE");
}

// The number of unused low bits in a sample. GStreamer lists 0 for Y210.
inline int get_sample_shift(const GstVideoFormatInfo& format) {
  return format.format == GST_VIDEO_FORMAT_Y210 ? 6 : static_cast<int>(format.shift[0]);
}

// For gray, every component is channel 0.
inline int get_color_channel(const GstVideoFormatInfo& format, int component) {
  if (GST_VIDEO_FORMAT_INFO_IS_GRAY(&format)) return 0;
  // Y, U, Y, V. GStreamer lists offset 0 for every component of these formats.
  if (format.format == GST_VIDEO_FORMAT_Y210 || format.format == GST_VIDEO_FORMAT_Y212_LE)
    return std::array{0, 1, 3}.at(component);
  const auto byte_offset = static_cast<int>(format.poffset[component]);
  // Round up: GStreamer lists P010's V at byte 1 instead of 2.
  return format.bits > 8 ? (byte_offset + 1) / 2 : byte_offset;
}

// The channel of plane 0 that holds alpha or the padding of RGBx, or -1.
inline int get_alpha_channel(const GstVideoFormatInfo& format) {
  const int channel_count = format.pixel_stride[0] / (format.bits > 8 ? 2 : 1);
  if (channel_count != 4) return -1;
  return get_color_channel(format, 1) == 1 ? 3 : 0;
}

}  // namespace gstcl
