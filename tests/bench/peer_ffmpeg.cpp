// FFmpeg's filters. Where one does not take the job's format, its graph converts both ways.
extern "C" {
#include <libavutil/hwcontext.h>
#include <libavutil/pixdesc.h>
}

#include "gst/support/result.hpp"
#include "tests/bench/filter_graph.hpp"
#include "tests/bench/peers.hpp"
#include "tests/support/process.hpp"

namespace gstcl::bench {
namespace {

struct FilterChain {
  const char* name;
  std::string filters;
  // Frames then start and end in that API's memory.
  AVHWDeviceType device_type = AV_HWDEVICE_TYPE_NONE;
};

// The same work as the function of Operation::kFunction.
std::string describe_gain_program() {
  static const test::TemporaryDirectory directory;
  return "program_opencl=kernel=gain:source=" +
         directory.write(
             "gain.cl",
             "kernel void gain(write_only image2d_t dst, uint index, read_only image2d_t src) {"
             "  const sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST;"
             "  const int2 position = (int2)(get_global_id(0), get_global_id(1));"
             "  const float4 color = read_imagef(src, exact, position);"
             "  write_imagef(dst, position, (float4)(color.xyz * 0.75f, color.w)); }");
}

std::vector<FilterChain> list_chains(const Workload& workload) {
  const Step& step = workload.steps[0];
  const char* format =
      av_get_pix_fmt_name(get_pixel_format(step.output_format(workload.input.format())));
  const auto [width, height] = workload.output_size();
  const std::string size = format_string("w=%d:h=%d", width, height);
  const auto finish_chain = [&](const std::string& filters) {
    return filters + ",format=" + format;
  };
  switch (step.operation) {
    case Operation::kCube:
      return {{"lut3d", finish_chain("lut3d=" + cube_file(step.amount))}};
    case Operation::kFunction:
      return {{"program_opencl", describe_gain_program(), AV_HWDEVICE_TYPE_OPENCL}};
    case Operation::kScale:
      return {{"swscale", finish_chain("scale=flags=lanczos:threads=0:" + size)},
              {"zscale", finish_chain("zscale=f=lanczos:" + size)},
              {"scale_cuda", "scale_cuda=interp_algo=lanczos:" + size + ":format=" + format,
               AV_HWDEVICE_TYPE_CUDA},
              {"libplacebo",
               "libplacebo=upscaler=lanczos:downscaler=lanczos:" + size + ":format=" + format,
               AV_HWDEVICE_TYPE_VULKAN}};
    case Operation::kToneMap:
      return {
          {"zscale+tonemap",
           finish_chain("zscale=t=linear:npl=203,format=gbrpf32le,zscale=p=bt709,tonemap=hable:"
                        "desat=0:peak=5,zscale=t=bt709:m=bt709:r=tv")},
          {"tonemap_opencl",
           format_string("tonemap_opencl=tonemap=hable:t=bt709:m=bt709:p=bt709:format=%s", format),
           AV_HWDEVICE_TYPE_OPENCL},
          {"libplacebo",
           format_string("libplacebo=tonemapping=bt.2390:peak_detect=0:colorspace=bt709:color_"
                         "primaries=bt709:color_trc=bt709:format=%s",
                         format),
           AV_HWDEVICE_TYPE_VULKAN}};
    case Operation::kDenoise:
      return {{"nlmeans", finish_chain("nlmeans=s=8")},
              {"nlmeans_opencl", "nlmeans_opencl=s=8", AV_HWDEVICE_TYPE_OPENCL}};
    default:
      return {};
  }
}

class FfmpegRunner : public Runner {
 public:
  // Null if the chain does not work with this format or on this machine.
  static std::unique_ptr<Runner> create(const Workload& workload, const FilterChain& chain) {
    AVBufferRef* created = nullptr;
    if (chain.device_type != AV_HWDEVICE_TYPE_NONE &&
        av_hwdevice_ctx_create(&created, chain.device_type, nullptr, nullptr, 0) < 0)
      return {};
    const std::shared_ptr<AVBufferRef> device(
        created, [](AVBufferRef* reference) { av_buffer_unref(&reference); });
    const FramePointer input = make_av_frame(workload.input);
    FilterGraph uploader(device ? "hwupload" : "copy", *input, device.get());
    std::vector<FramePointer> inputs;
    while (inputs.size() < workload.frames()) {
      if (!uploader.push(input.get()) || !inputs.emplace_back(uploader.pull())) return {};
    }
    auto runner = std::make_unique<FfmpegRunner>(chain.filters, std::move(inputs), device.get());
    return runner->filter_frame(0) ? std::move(runner) : nullptr;
  }

  FfmpegRunner(const std::string& filters, std::vector<FramePointer> inputs, AVBufferRef* device)
      : inputs_(std::move(inputs)), graph_(filters, *inputs_[0], device) {}

  void submit(size_t slot) override { g_assert_true(filter_frame(slot)); }

  // CUDA and Vulkan filters return before the device has finished. One download waits for it.
  void finish() override {
    if (output_->format != AV_PIX_FMT_CUDA && output_->format != AV_PIX_FMT_VULKAN) return;
    const FramePointer host = allocate_av_frame();
    output_->height = 2;
    av_hwframe_transfer_data(host.get(), output_.get(), 0);
  }

 private:
  bool filter_frame(size_t slot) {
    output_ = graph_.push(inputs_[slot].get()) ? graph_.pull() : nullptr;
    return output_ != nullptr;
  }

  const std::vector<FramePointer> inputs_;
  FilterGraph graph_;
  FramePointer output_;
};

}  // namespace

void visit_ffmpeg_peers(const Workload& workload,
                        const std::function<void(const Implementation&)>& visit) {
  if (get_pixel_format(workload.input.format()) == AV_PIX_FMT_NONE ||
      get_pixel_format(workload.steps[0].output_format(workload.input.format())) == AV_PIX_FMT_NONE)
    return;
  av_log_set_level(AV_LOG_FATAL);
  for (const FilterChain& chain : list_chains(workload)) {
    // Only program_opencl has no counterpart for the CPU.
    const bool uses_device = chain.device_type != AV_HWDEVICE_TYPE_NONE;
    if (uses_device == workload.on_gpu || workload.steps[0].operation == Operation::kFunction)
      visit({chain.name, FfmpegRunner::create(workload, chain)});
  }
}

}  // namespace gstcl::bench
