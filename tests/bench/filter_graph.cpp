#include "tests/bench/filter_graph.hpp"

extern "C" {
#include <libavfilter/buffersink.h>
#include <libavfilter/buffersrc.h>
#include <libavutil/imgutils.h>
}

#include <span>

#include "gst/support/result.hpp"

namespace gstcl::bench {

FramePointer allocate_av_frame() {
  return {av_frame_alloc(), [](AVFrame* frame) { av_frame_free(&frame); }};
}

AVPixelFormat get_pixel_format(GstVideoFormat format) {
  switch (format) {
    case GST_VIDEO_FORMAT_RGBA:
      return AV_PIX_FMT_RGBA;
    case GST_VIDEO_FORMAT_NV12:
      return AV_PIX_FMT_NV12;
    case GST_VIDEO_FORMAT_I420:
      return AV_PIX_FMT_YUV420P;
    case GST_VIDEO_FORMAT_I420_10LE:
      return AV_PIX_FMT_YUV420P10LE;
    case GST_VIDEO_FORMAT_P010_10LE:
      return AV_PIX_FMT_P010LE;
    default:
      return AV_PIX_FMT_NONE;
  }
}

FramePointer make_av_frame(const test::Picture& picture) {
  const GstVideoInfo& info = picture.info;
  FramePointer frame = allocate_av_frame();
  frame->format = get_pixel_format(picture.format());
  frame->width = info.width;
  frame->height = info.height;
  frame->color_range = picture.is_yuv() ? AVCOL_RANGE_MPEG : AVCOL_RANGE_JPEG;
  frame->colorspace =
      static_cast<AVColorSpace>(gst_video_color_matrix_to_iso(info.colorimetry.matrix));
  frame->color_trc = static_cast<AVColorTransferCharacteristic>(
      gst_video_transfer_function_to_iso(info.colorimetry.transfer));
  frame->color_primaries =
      static_cast<AVColorPrimaries>(gst_video_color_primaries_to_iso(info.colorimetry.primaries));
  g_assert_cmpint(av_frame_get_buffer(frame.get(), 0), ==, 0);
  const Ref pixels = test::to_buffer(picture);
  GstVideoFrame mapped;
  g_assert_true(gst_video_frame_map(&mapped, &info, pixels.get(), GST_MAP_READ));
  std::array<const guint8*, 4> planes{};
  for (guint i = 0; i < info.finfo->n_planes; ++i)
    planes.at(i) = static_cast<guint8*>(mapped.data[i]);
  av_image_copy(frame->data, frame->linesize, planes.data(), info.stride,
                get_pixel_format(picture.format()), info.width, info.height);
  gst_video_frame_unmap(&mapped);
  return frame;
}

test::Picture read_av_frame(const AVFrame& frame, const test::Picture& model) {
  return test::Picture(model).fill(
      [&](int c, int x, int y) { return frame.data[c][y * frame.linesize[c] + x]; });
}

FilterGraph::FilterGraph(const std::string& filters, const AVFrame& model, AVBufferRef* device) {
  const std::string description = format_string(
      "buffer@in=video_size=%dx%d:pix_fmt=%d:time_base=1/30,%s,buffersink@out", model.width,
      model.height, model.hw_frames_ctx ? AV_PIX_FMT_GRAY8 : model.format, filters.c_str());
  if (avfilter_graph_parse_ptr(graph_, description.c_str(), nullptr, nullptr, nullptr) < 0) return;
  for (AVFilterContext* filter : std::span(graph_->filters, graph_->nb_filters))
    filter->hw_device_ctx = device ? av_buffer_ref(device) : nullptr;
  AVBufferSrcParameters source{.format = model.format, .hw_frames_ctx = model.hw_frames_ctx};
  av_buffersrc_parameters_set(avfilter_graph_get_filter(graph_, "buffer@in"), &source);
  is_configured_ = avfilter_graph_config(graph_, nullptr) >= 0;
}

bool FilterGraph::push(AVFrame* frame) {
  if (frame) frame->pts = frame_count_++;
  return is_configured_ &&
         av_buffersrc_write_frame(avfilter_graph_get_filter(graph_, "buffer@in"), frame) >= 0;
}

FramePointer FilterGraph::pull() {
  FramePointer frame = allocate_av_frame();
  return av_buffersink_get_frame(avfilter_graph_get_filter(graph_, "buffersink@out"),
                                 frame.get()) >= 0
             ? frame
             : nullptr;
}

}  // namespace gstcl::bench
