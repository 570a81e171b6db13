#include "tools/check/device_check.hpp"

#include "tools/check/picture.hpp"
#include "tools/check/pipeline.hpp"

namespace gstcl::check {
namespace {

// Wider than a work-group's tile, and not a multiple of its size.
constexpr int kTestWidth = 528;
constexpr int kTestHeight = 68;
constexpr int kTimedFrameCount = 30;

// Two results that are each within one code of the reference can differ by two.
constexpr int kExact = 0;
constexpr int kRounded = 2;

struct Job {
  const char* name;
  // CUBE stands for Options::cube_path.
  const char* description;
  int tolerance;
  // For RGBA input; see make_test_frame(). These jobs also test each kind of memory.
  std::optional<KnownPixel> known_pixel;
  // The default is the input's.
  const char* output_format = nullptr;
};

constexpr std::array kJobs = std::to_array<Job>({
    {"clbilateral", "clbilateral", kRounded, {{31, {200, 100, 50}}}},
    {"clbilateral diameter=3", "clbilateral diameter=3", kRounded},
    {"clbilateral diameter=9", "clbilateral diameter=9", kRounded},
    {"clbilateral diameter=17", "clbilateral diameter=17", kRounded},
    {"clconvert", "clconvert", kRounded, {{31, {117, 96, 174}}}, "Y444,colorimetry=bt709"},
    {"clconvolve preset=box", "clconvolve preset=box", kRounded, {{31, {147, 87, 107}}}},
    {"clconvolve sigma=2", "clconvolve sigma=2", kRounded},
    {"clconvolve 5x5",
     "clconvolve scale=0.03 "
     "kernel=\"<<1,0,2,0,3>,<0,1,0,4,0>,<2,0,5,0,1>,<0,3,0,1,0>,<4,0,1,0,2>>\"",
     kRounded},
    {"cldenoise", "cldenoise sigma=10", kRounded},
    {"clfedresize", "clfedresize", kExact, {{16, {40, 60, 220}}}},
    {"clfedresize to 3/4", "clfedresize width=396 height=52", kRounded},
    {"clfedresize to 1/16", "clfedresize width=32 height=4", kRounded},
    {"clkernel",
     "clkernel source=\"float4 process_pixel(FRAME, int2 p) { return SAMPLE_PIXEL((float2)(p.x + "
     "0.5f, p.y)); }\"",
     kRounded,
     {{31, {120, 80, 135}}}},
    {"cllut preset=invert", "cllut preset=invert", kRounded, {{31, {55, 155, 205}}}},
    {"cllut cube", "cllut location=\"CUBE\"", kRounded},
    {"clpyramid", "clpyramid name=pyramid pyramid.src_1", kExact, {{16, {90, 73, 167}}}},
    {"clpyrdown", "clpyrdown", kExact, {{16, {90, 73, 167}}}},
    {"clpyrdown levels=2", "clpyrdown levels=2", kExact},
    {"clpyrup", "clpyrup", kExact, {{63, {120, 80, 135}}}},
    {"clscale to 3/4", "clscale width=396 height=52", kRounded},
    {"clscale rotation", "clscale video-direction=90r", kRounded},
    {"clconvert to PQ", "clconvert", kRounded, {}, "Y444,colorimetry=bt2100-pq"},
    {"clsift", "clsift", kExact, {{31, {200, 100, 50}}}},
});

// What surrounds the tested element, so that both of its pads use one kind of memory.
struct MemoryRoute {
  const char* name;
  const char* upload;
  const char* caps_feature;
  const char* download;
};

constexpr MemoryRoute kSystemMemory{"system", "identity", "memory:SystemMemory", "identity"};
constexpr MemoryRoute kOpenClMemory{"OpenCL", "clconvert", "memory:CLMemory", "clconvert"};
constexpr MemoryRoute kGlMemory{"GL", "glupload", "memory:GLMemory", "gldownload"};

class DeviceCheck {
 public:
  DeviceCheck(size_t device_index, const Options& options, Totals& totals)
      : device_(std::to_string(device_index)), options_(options), totals_(totals) {}

  void run_all(const cl::Device& device) {
    if (const Status status = create_contexts(device); !status) {
      report_result(status.error());
      return;
    }
    for (const Job& job : kJobs) {
      for (const char* format : {"RGBA", "NV12", "I420_10LE"}) run_test(job, format, kSystemMemory);
      if (!job.known_pixel) continue;
      run_test(job, "RGBA", kOpenClMemory);
      run_test(job, "RGBA", kGlMemory);
    }
    if (!options_.measures_speed) return;
    for (const char* element : {"clbilateral", "cllut preset=sepia", "clconvolve", "clpyrdown"}) {
      const std::string name = std::string(element) + ", NV12, 1080p with transfers";
      if (begin_line(name)) report_result(measure_speed(element));
    }
  }

 private:
  Status create_contexts(const cl::Device& device) {
    TRY(call_with_gerror([&](GError** error) {
      shared_context_ = Ref(gst_cl_context_new(device_.c_str(), error));
    }));
    const auto handle =
        TRY(create_object<cl::Context>("open the device", device, nullptr, nullptr, nullptr));
    // A wrapped context has its own DeviceProfile, which reads the variable once.
    const std::string schedule = g_getenv("GST_CL_SCHEDULE") ?: "";
    g_setenv("GST_CL_SCHEDULE", "baseline", TRUE);
    Status status = call_with_gerror([&](GError** error) {
      baseline_context_ = Ref(gst_cl_context_new_wrapped(handle(), device(), error));
    });
    g_setenv("GST_CL_SCHEDULE", schedule.c_str(), TRUE);
    return status;
  }

  // Prints `name` before the work starts, so that the report shows where a driver crashed.
  bool begin_line(const std::string& name) const {
    if (!g_pattern_match_simple(options_.name_pattern.c_str(), name.c_str())) return false;
    g_print("  %-52s", name.c_str());
    return true;
  }

  void report_result(const Result<std::string>& result) {
    ++(result ? totals_.pass_count : totals_.failure_count);
    g_print("%s\n", result ? result->c_str() : ("FAILED: " + result.error().message).c_str());
  }

  void run_test(const Job& job, const std::string& format, const MemoryRoute& route) {
    if (!begin_line(format_string("%s, %s, %s", job.name, format.c_str(), route.name))) return;
    if (&route == &kGlMemory && !get_gl_status()) {
      const std::string& reason = get_gl_status().error().message;
      g_print("skipped, no GL: %s\n", reason.substr(0, reason.find('\n')).c_str());
      return;
    }
    report_result(compare_with_baseline(job, format, route));
  }

  const Status& get_gl_status() {
    if (!gl_status_) {
      gl_status_ =
          run_pipeline({"glupload ! video/x-raw(memory:GLMemory) ! gldownload", test_frame_.get()})
              .transform([](const PipelineResult&) {});
    }
    return *gl_status_;
  }

  std::string describe_pipeline(const Job& job, const std::string& format,
                                const MemoryRoute& route) const {
    std::string element = job.description;
    if (const size_t index = element.find("CUBE"); index != std::string::npos)
      element.replace(index, 4, options_.cube_path);
    const char* output_format = job.output_format ?: format.c_str();
    return format_string(
        "videoconvert ! %s ! video/x-raw(%s),format=%s ! %s ! video/x-raw(%s),format=%s ! %s ! "
        "video/x-raw,format=%s",
        route.upload, route.caps_feature, format.c_str(), element.c_str(), route.caps_feature,
        output_format, route.download, output_format);
  }

  Result<std::string> compare_with_baseline(const Job& job, const std::string& format,
                                            const MemoryRoute& route) const {
    const PipelineResult baseline =
        TRY(run_pipeline({describe_pipeline(job, format, kSystemMemory), test_frame_.get(), device_,
                          baseline_context_.get()}));
    const PipelineResult tuned =
        TRY(run_pipeline({describe_pipeline(job, format, route), test_frame_.get(), device_}));
    if (job.known_pixel && format == "RGBA")
      TRY(check_pixel(tuned.last_frame.get(), *job.known_pixel));
    TRY(compare_pixels(tuned.last_frame.get(), baseline.last_frame.get(), job.tolerance));
    TRY(compare_keypoints(tuned.last_frame.get(), baseline.last_frame.get()));
    return tuned.gl_route.empty() ? "ok" : "ok, gl-route " + tuned.gl_route;
  }

  Result<std::string> measure_speed(const std::string& element) {
    if (!timing_frame_) {
      const Ref<GstSample> frame = make_test_frame(1920, 1080);
      timing_frame_ =
          TRY(run_pipeline({"videoconvert ! video/x-raw,format=NV12", frame.get()})).last_frame;
    }
    const PipelineResult result = TRY(run_pipeline(
        {element + " ! video/x-raw", timing_frame_.get(), device_, nullptr, kTimedFrameCount}));
    return format_string("%.2f ms a frame", result.milliseconds_per_frame);
  }

  const std::string device_;
  const Options& options_;
  Totals& totals_;
  const Ref<GstSample> test_frame_ = make_test_frame(kTestWidth, kTestHeight);
  Ref<GstSample> timing_frame_;
  // Keeps the device's programs loaded between pipelines.
  Ref<GstCLContext> shared_context_;
  Ref<GstCLContext> baseline_context_;
  std::optional<Status> gl_status_;
};

}  // namespace

void check_device(const cl::Device& device, size_t device_index, const Options& options,
                  Totals& totals) {
  DeviceCheck(device_index, options, totals).run_all(device);
}

}  // namespace gstcl::check
