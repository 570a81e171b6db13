// GstVideoConverter, which is all that videoconvert runs for a frame.
#include "tests/bench/peers.hpp"

namespace gstcl::bench {
namespace {

class VideoConvert : public Runner {
 public:
  explicit VideoConvert(const Workload& workload) : from_(workload.input.info) {
    const Picture output(workload.steps[0].output_format({}), workload.input.size());
    to_ = output.info;
    for (size_t i = 0; i < workload.frames(); ++i) {
      inputs_.push_back(test::to_buffer(workload.input));
      outputs_.push_back(test::to_buffer(output));
    }
    converter_ =
        gst_video_converter_new(&from_, &to_,
                                gst_structure_new("options", GST_VIDEO_CONVERTER_OPT_THREADS,
                                                  G_TYPE_UINT, g_get_num_processors(), nullptr));
  }
  ~VideoConvert() override { gst_video_converter_free(converter_); }

  void submit(size_t slot) override {
    GstVideoFrame from;
    GstVideoFrame to;
    g_assert_true(gst_video_frame_map(&from, &from_, inputs_[slot].get(), GST_MAP_READ));
    g_assert_true(gst_video_frame_map(&to, &to_, outputs_[slot].get(), GST_MAP_WRITE));
    gst_video_converter_frame(converter_, &from, &to);
    gst_video_frame_unmap(&to);
    gst_video_frame_unmap(&from);
  }
  void finish() override {}

 private:
  GstVideoInfo from_;
  GstVideoInfo to_{};
  std::vector<Ref<GstBuffer>> inputs_;
  std::vector<Ref<GstBuffer>> outputs_;
  GstVideoConverter* converter_;
};

}  // namespace

Implementation make_videoconvert(const Workload& workload) {
  if (workload.on_gpu || workload.steps[0].operation != Operation::kConvert) return {};
  return {"videoconvert", std::make_unique<VideoConvert>(workload)};
}

}  // namespace gstcl::bench
