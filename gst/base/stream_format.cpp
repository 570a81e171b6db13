#include "gst/base/stream_format.hpp"

#include "gst/color/channels.hpp"

namespace gstcl {

Task Plane::get_task() const {
  return {pixel_bytes, channels, depth, layout.width, layout.height, row_alignment == 16};
}

MemoryLayout::MemoryLayout(const Frame& frame) {
  for (guint i = 0; i < frame.n_planes; ++i) {
    const FramePlane& plane = frame.planes[i];
    const auto row_starts =
        plane.image_channels ? 16 : plane.layout.offset | plane.layout.stride | 16;
    image_channels.at(i) = plane.image_channels;
    row_alignments.at(i) = row_starts & -row_starts;
  }
  if (frame.n_planes != 3) return;
  const FramePlane& u = frame.planes[1];
  const FramePlane& v = frame.planes[2];
  has_chroma_layers = !u.image_channels && u.memory == v.memory &&
                      u.layout.stride == v.layout.stride &&
                      std::abs(v.layout.offset - u.layout.offset) <= G_MAXINT;
}

StreamFormat StreamFormat::with_size(int width, int height) const {
  GstVideoInfo new_info;
  gst_video_info_set_format(&new_info, info.finfo->format, width, height);
  new_info.colorimetry = info.colorimetry;
  new_info.chroma_site = info.chroma_site;
  new_info.interlace_mode = info.interlace_mode;
  Frame frame = make_default_frame(new_info);
  for (guint i = 0; i < frame.n_planes; ++i)
    frame.planes[i].image_channels = planes[i].image_channels;
  StreamFormat resized(frame, planes[0].buffer);
  resized.pad_index = pad_index;
  resized.is_size_requested = is_size_requested;
  return resized;
}

StreamFormat::StreamFormat(const Frame& frame, BufferId buffer) : info(*frame.info) {
  const MemoryLayout memory(frame);
  has_chroma_layers = memory.has_chroma_layers;
  for (guint i = 0; i < frame.n_planes; ++i) {
    const FramePlane& plane = frame.planes[i];
    planes.push_back({buffer, i, plane.pixel_bytes, plane.channels,
                      static_cast<int>(info.finfo->depth[0]), get_sample_shift(*info.finfo),
                      plane.image_channels, memory.row_alignments.at(i), plane.layout});
  }
}

}  // namespace gstcl
