#include "gst/cl/memory/frame.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace gstcl {
namespace {

// The component that gives a plane its size. In YUY2 that is chroma: a pixel is then a whole pair.
int get_sizing_component(const GstVideoFormatInfo* format, guint plane) {
  std::array<gint, GST_VIDEO_MAX_COMPONENTS> components{};
  gst_video_format_info_component(format, plane, components.data());
  return std::max(components[0], components[1]);
}

Error make_buffer_error(const std::string& cause) {
  return {GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT,
          cause + ". Make the caps match the frames that upstream sends."};
}

Error make_size_error(GstBuffer* buffer, const GstVideoInfo& info, size_t required_size) {
  return make_buffer_error(format_string(
      "A buffer of %zu bytes is too small for a %dx%d %s frame, which needs %zu",
      gst_buffer_get_size(buffer), info.width, info.height, info.finfo->name, required_size));
}

}  // namespace

Frame make_default_frame(const GstVideoInfo& info) {
  Frame frame{&info, GST_VIDEO_INFO_N_PLANES(&info), {}};
  for (guint i = 0; i < frame.n_planes; ++i) {
    const int component = get_sizing_component(info.finfo, i);
    FramePlane& plane = frame.planes[i];
    plane.pixel_bytes = GST_VIDEO_INFO_COMP_PSTRIDE(&info, component);
    plane.channels = plane.pixel_bytes / (info.finfo->bits > 8 ? 2 : 1);
    plane.layout.offset = static_cast<cl_long>(info.offset[i]);
    plane.layout.stride = info.stride[i];
    plane.layout.width = GST_VIDEO_INFO_COMP_WIDTH(&info, component);
    plane.layout.height = GST_VIDEO_INFO_COMP_HEIGHT(&info, component);
  }
  return frame;
}

bool is_aligned(const FramePlane& plane) {
  const int unit = plane.pixel_bytes == 3 ? 1 : plane.pixel_bytes;
  return plane.layout.offset % unit == 0 && plane.layout.stride % unit == 0;
}

ByteRange get_byte_range(const FramePlane& plane) {
  const Layout& layout = plane.layout;
  const gint64 last_row = layout.offset + gint64{layout.stride} * (layout.height - 1);
  return {std::min<gint64>(layout.offset, last_row),
          std::max<gint64>(layout.offset, last_row) + static_cast<gint64>(get_row_size(plane))};
}

GstMemory* find_plane_memory(GstBuffer* buffer, FramePlane& plane) {
  const ByteRange bytes = get_byte_range(plane);
  guint index = 0;
  guint count = 0;
  gsize skip = 0;
  if (!gst_buffer_find_memory(buffer, bytes.begin, bytes.size(), &index, &count, &skip) ||
      count != 1)
    return nullptr;
  GstMemory* memory = gst_buffer_peek_memory(buffer, index);
  plane.layout.offset += static_cast<gint64>(memory->offset + skip) - bytes.begin;
  return memory;
}

const GstVideoCropMeta* get_applied_crop(GstBuffer* buffer, const GstVideoInfo& info) {
  const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer);
  const bool matches = crop && crop->width == static_cast<guint>(info.width) &&
                       crop->height == static_cast<guint>(info.height);
  return matches ? crop : nullptr;
}

Result<Frame> locate_planes(GstBuffer* buffer, const GstVideoInfo& info) {
  Frame frame = make_default_frame(info);
  const size_t size = gst_buffer_get_size(buffer);
  const GstVideoMeta* meta = gst_buffer_get_video_meta(buffer);
  if (!meta && size < info.size) return make_size_error(buffer, info, info.size);
  // Under DMA_DRM caps, the meta can have that format too.
  static const GstVideoFormat drm_format = gst_video_format_from_string("DMA_DRM");
  if (meta && ((meta->format != info.finfo->format && meta->format != drm_format) ||
               meta->n_planes != frame.n_planes)) {
    return make_buffer_error(format_string("A buffer holds %s, but its caps say %s",
                                           gst_video_format_to_string(meta->format),
                                           info.finfo->name));
  }
  const GstVideoCropMeta* crop = get_applied_crop(buffer, info);
  const gint64 left = crop ? crop->x : 0;
  const gint64 top = crop ? crop->y : 0;
  const gint64 width = meta ? meta->width : info.width;
  const gint64 height = meta ? meta->height : info.height;
  if (left + info.width > width || top + info.height > height) {
    return make_buffer_error(
        format_string("A %dx%d picture at (%" G_GINT64_FORMAT ", %" G_GINT64_FORMAT
                      ") does not fit its buffer's %" G_GINT64_FORMAT "x%" G_GINT64_FORMAT,
                      info.width, info.height, left, top, width, height));
  }
  for (guint i = 0; i < frame.n_planes; ++i) {
    FramePlane& plane = frame.planes[i];
    Layout& layout = plane.layout;
    if (meta) {
      layout.offset = static_cast<cl_long>(std::min(meta->offset[i], size));
      layout.stride = meta->stride[i];
    }
    const int component = get_sizing_component(info.finfo, i);
    layout.left = static_cast<int>(left >> info.finfo->w_sub[component]);
    layout.top = static_cast<int>(top >> info.finfo->h_sub[component]);
    layout.offset += gint64{layout.top} * layout.stride + gint64{layout.left} * plane.pixel_bytes;
    if (static_cast<size_t>(std::abs(gint64{layout.stride})) < get_row_size(plane)) {
      return make_buffer_error(
          format_string("Plane %u has a stride of %d bytes, but its rows need %zu", i,
                        layout.stride, get_row_size(plane)));
    }
    const ByteRange bytes = get_byte_range(plane);
    if (bytes.begin < 0 || static_cast<size_t>(bytes.end) > size) {
      return make_size_error(buffer, info, bytes.end - std::min<gint64>(bytes.begin, 0));
    }
  }
  return frame;
}

bool has_default_layout(const Frame& frame) {
  for (guint i = 0; i < frame.n_planes; ++i) {
    const Layout& layout = frame.planes[i].layout;
    if (static_cast<gsize>(layout.offset) != frame.info->offset[i] ||
        layout.stride != frame.info->stride[i]) {
      return false;
    }
  }
  return true;
}

bool is_empty_gap(GstBuffer* buffer) {
  return GST_BUFFER_FLAG_IS_SET(buffer, GST_BUFFER_FLAG_GAP) && gst_buffer_get_size(buffer) == 0;
}

bool is_interlaced(GstBuffer* buffer, const GstVideoInfo& info) {
  return info.interlace_mode == GST_VIDEO_INTERLACE_MODE_INTERLEAVED ||
         (info.interlace_mode == GST_VIDEO_INTERLACE_MODE_MIXED &&
          GST_BUFFER_FLAG_IS_SET(buffer, GST_VIDEO_BUFFER_FLAG_INTERLACED));
}

Frame select_field(Frame frame, int parity) {
  for (FramePlane& plane : get_planes(frame)) {
    Layout& layout = plane.layout;
    layout.height = (layout.height + 1 - parity) / 2;
    if (layout.height == 0) continue;
    layout.offset += gint64{parity} * layout.stride;
    layout.top += parity;
    layout.stride *= 2;
  }
  return frame;
}

}  // namespace gstcl
