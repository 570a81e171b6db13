// Runs FFmpeg's filters on pictures.
#pragma once

extern "C" {
#include <libavfilter/avfilter.h>
}

#include <memory>

#include "tests/support/picture.hpp"

namespace gstcl::bench {

using FramePointer = std::shared_ptr<AVFrame>;

// AV_PIX_FMT_NONE unless the benchmark has jobs in that format.
AVPixelFormat get_pixel_format(GstVideoFormat format);

FramePointer allocate_av_frame();
// With the picture's colorimetry.
FramePointer make_av_frame(const test::Picture& picture);
// `frame` has the format and size of `model`, which is I420.
test::Picture read_av_frame(const AVFrame& frame, const test::Picture& model);

class FilterGraph : Immovable {
 public:
  // `filters` is in FFmpeg's syntax, and gets frames like `model`. `device` is for those that use
  // one.
  FilterGraph(const std::string& filters, const AVFrame& model, AVBufferRef* device = nullptr);
  ~FilterGraph() { avfilter_graph_free(&graph_); }

  // Null ends the stream. Returns false if the filters do not work on this machine.
  bool push(AVFrame* frame);
  // Null if the filters need more input.
  FramePointer pull();

 private:
  AVFilterGraph* graph_ = avfilter_graph_alloc();
  bool is_configured_ = false;
  int64_t frame_count_ = 0;
};

}  // namespace gstcl::bench
