// Where NPP has no conversion from or to RGBA, it gets RGB. It does not interpolate chroma.
#include "tests/bench/npp_runner.hpp"

namespace gstcl::bench {
namespace {

// BT.709. The cost does not depend on the factors.
constexpr Npp32f kToYuv[3][4]{
    {0.213, 0.715, 0.072}, {-0.115, -0.385, 0.5, 128}, {0.5, -0.454, -0.046, 128}};

class Conversion : public NppRunner {
 public:
  explicit Conversion(const Workload& workload)
      : from_(workload.input.format()),
        to_(workload.steps[0].output_format(from_)),
        // It takes only whole chroma samples.
        size_{workload.input.info.width & ~1, workload.input.info.height & ~1} {
    // Room for four bytes a pixel, in any arrangement.
    std::vector<Npp8u> bytes(static_cast<size_t>(step(4)) * size_.height);
    const auto& samples = workload.input.components[0].samples;
    for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = samples[i % samples.size()];
    for (size_t i = 0; i < workload.frames(); ++i) {
      inputs_.push_back(upload(bytes));
      outputs_.push_back(allocate<Npp8u>(bytes.size()));
    }
  }

 private:
  int step(int pixel_bytes) const { return GST_ROUND_UP_128(size_.width * pixel_bytes); }

  NppStatus run(size_t slot) override {
    const Npp8u* from = inputs_[slot];
    Npp8u* to = outputs_[slot];
    const int plane = step(1) * size_.height;
    switch (from_) {
      case GST_VIDEO_FORMAT_NV12:
        return nppiNV12ToRGB_709CSC_8u_P2C3R_Ctx(std::array{from, from + plane}.data(), step(1), to,
                                                 step(3), size_, stream_);
      case GST_VIDEO_FORMAT_I420:
        return nppiYUV420ToRGB_8u_P3C4R_Ctx(
            std::array{from, from + plane, from + plane + plane / 4}.data(),
            std::array{step(1), step(1) / 2, step(1) / 2}.data(), to, step(4), size_, stream_);
      case GST_VIDEO_FORMAT_YUY2:
        if (to_ == GST_VIDEO_FORMAT_RGBA)
          return nppiYUV422ToRGB_8u_C2C3R_Ctx(from, step(2), to, step(3), size_, stream_);
        return nppiYCbCr422ToYCbCr420_8u_C2P2R_Ctx(from, step(2), to, step(1), to + plane, step(1),
                                                   size_, stream_);
      case GST_VIDEO_FORMAT_RGBA:
        return nppiRGBToNV12_8u_ColorTwist32f_C3P2R_Ctx(
            from, step(3), std::array{to, to + plane}.data(), std::array{step(1), step(1)}.data(),
            size_, kToYuv, stream_);
      default:
        return NPP_NOT_SUPPORTED_MODE_ERROR;
    }
  }

  const GstVideoFormat from_;
  const GstVideoFormat to_;
  const NppiSize size_;
  std::vector<Npp8u*> inputs_;
  std::vector<Npp8u*> outputs_;
};

}  // namespace

std::unique_ptr<Runner> make_npp_conversion(const Workload& workload) {
  return NppRunner::keep_if_supported(std::make_unique<Conversion>(workload));
}

}  // namespace gstcl::bench
