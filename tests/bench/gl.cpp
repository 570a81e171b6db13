#include "tests/bench/gl.hpp"

#include <gst/cl/gstcl.h>
#include <gst/gl/gl.h>
#include <gst/gl/gstglfuncs.h>

#include <CL/opencl.hpp>
#include <algorithm>
#include <ctime>

#include "tests/bench/workload.hpp"
#include "tests/support/pipeline.hpp"

namespace gstcl::bench {
namespace {

using test::Pipeline;

const std::string kChain = "clbilateral name=first ! cllut preset=sepia ! clpyrdown";
constexpr int kWarmUpFrames = 30;

GstGLMemory* get_texture(GstBuffer* buffer) {
  return reinterpret_cast<GstGLMemory*>(gst_buffer_peek_memory(buffer, 0));
}

void run_in_gl_thread(GstBuffer* buffer, std::function<void(const GstGLFuncs&)> call) {
  gst_gl_context_thread_add(
      get_texture(buffer)->mem.context,
      [](GstGLContext* context, gpointer task) {
        (*static_cast<decltype(call)*>(task))(*context->gl_vtable);
      },
      &call);
}

void finish_gl(GstBuffer* buffer) {
  run_in_gl_thread(buffer, [](const GstGLFuncs& gl) { gl.Finish(); });
}

// Plays `frames` frames after a warm-up. The hooks see those that count, from 0.
struct Run {
  using Hook = std::function<void(GstBuffer*, int)>;

  Run(Size size, int frames, bool live, const std::string& filters)
      : pipeline(format_string(
            "gltestsrc name=source num-buffers=%d is-live=%d ! video/x-raw(memory:GLMemory),"
            "format=RGBA,width=%d,height=%d,framerate=60/1 ! %s ! video/x-raw(memory:GLMemory) ! "
            "fakesink name=sink sync=false",
            kWarmUpFrames + frames, live, size.width, size.height, filters.c_str())) {}

  void play(Hook on_input, Hook on_output) {
    watch("source", "src", on_input);
    watch("sink", "sink", on_output);
    if (const std::string error = pipeline.run(); !error.empty()) g_error("%s", error.c_str());
  }

  void watch(const char* element, const char* pad, Hook& hook) const {
    const auto call = [](GstPad*, GstPadProbeInfo* probe, gpointer data) {
      GstBuffer* buffer = GST_PAD_PROBE_INFO_BUFFER(probe);
      const int frame = static_cast<int>(GST_BUFFER_OFFSET(buffer)) - kWarmUpFrames;
      if (frame >= 0) (*static_cast<Hook*>(data))(buffer, frame);
      return GST_PAD_PROBE_OK;
    };
    const Ref watched(gst_element_get_static_pad(pipeline.element(element), pad));
    if (hook) gst_pad_add_probe(watched.get(), GST_PAD_PROBE_TYPE_BUFFER, call, &hook, nullptr);
  }

  Pipeline pipeline;
};

// What a program without interop does: out of GL, to OpenCL and back through pageable memory.
class HostRoundTrip : public Runner {
 public:
  explicit HostRoundTrip(GstBuffer* texture)
      : texture_(texture),
        pixels_(gst_buffer_get_size(texture)),
        queue_(gst_cl_context_get_queue(context_.get()), true),
        memory_(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, pixels_.size()) {}

  void submit(size_t /*slot*/) override {
    GstGLMemory* texture = get_texture(texture_);
    run_in_gl_thread(texture_, [&](const GstGLFuncs& gl) {
      gst_gl_memory_read_pixels(texture, pixels_.data());
      queue_.enqueueWriteBuffer(memory_, CL_TRUE, 0, pixels_.size(), pixels_.data());
      queue_.enqueueReadBuffer(memory_, CL_TRUE, 0, pixels_.size(), pixels_.data());
      gl.BindTexture(GL_TEXTURE_2D, texture->tex_id);
      gl.TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, texture->info.width, texture->info.height, GL_RGBA,
                       GL_UNSIGNED_BYTE, pixels_.data());
    });
  }
  void finish() override { finish_gl(texture_); }

 private:
  const Ref<GstCLContext> context_{gst_cl_context_new(nullptr, nullptr)};
  GstBuffer* texture_;
  std::vector<guint8> pixels_;
  cl::CommandQueue queue_;
  cl::Buffer memory_;
};

Picture read_picture(const Ref<GstBuffer>& buffer) {
  return test::from_buffer(buffer.get(),
                           Ref(gst_video_info_to_caps(&get_texture(buffer.get())->info)).get());
}

struct Timed {
  double microseconds = 0;
  Ref<GstBuffer> last_input;
  Ref<GstBuffer> last_output;
};

Timed time_frames(Run& run, int frames) {
  Timed timed;
  gint64 elapsed = 0;
  run.play(
      [&](GstBuffer* buffer, int frame) {
        if (frame == frames) timed.last_input = share(buffer);
      },
      [&](GstBuffer* buffer, int frame) {
        if (frame != 0 && frame != frames) return;
        finish_gl(buffer);
        elapsed = g_get_monotonic_time() - elapsed;
        if (frame == frames) timed.last_output = share(buffer);
      });
  timed.microseconds = static_cast<double>(elapsed) / frames;
  return timed;
}

bool print_throughput(Size size, const char* pattern, int frames) {
  Run run(size, frames + 1, false, kChain);
  Run unfiltered(size, frames + 1, false, "identity");
  for (const Run* each : {&run, &unfiltered}) {
    gst_util_set_object_arg(G_OBJECT(each->pipeline.element("source")), "pattern", pattern);
  }
  const auto [ours, input, output] = time_frames(run, frames);
  const bool is_correct =
      read_picture(output) == test::ElementHarness(kChain).filter(read_picture(input));
  const Timed source = time_frames(unfiltered, frames);
  HostRoundTrip trip(source.last_output.get());
  const double round_trip_us = measure(trip, 1);
  g_print(
      "%dx%d %s, %s: %.0f us a frame (%.0f a second), the source alone %.0f us; a plain trip takes "
      "%.0f us, %.1fx%s\n",
      size.width, size.height, pattern, test::get_route(run.pipeline.element("first")).c_str(),
      ours, 1e6 / ours, source.microseconds, round_trip_us, round_trip_us / ours,
      is_correct ? "" : " WRONG");
  return is_correct;
}

constexpr Size kLiveSize{1920, 1080};

// From when GL has drawn the input until GL can use the output.
void print_latency() {
  std::vector<gint64> times(600);
  Run(kLiveSize, static_cast<int>(times.size()), true, kChain)
      .play(
          [&](GstBuffer* buffer, int frame) {
            finish_gl(buffer);
            times[frame] = g_get_monotonic_time();
          },
          [&](GstBuffer* buffer, int frame) {
            finish_gl(buffer);
            times[frame] = g_get_monotonic_time() - times[frame];
          });
  std::ranges::sort(times);
  g_print("1080p60 live: latency %" G_GINT64_FORMAT " us at the median, %" G_GINT64_FORMAT
          " us at the 99th percentile\n",
          times[times.size() / 2], times[times.size() * 99 / 100]);
}

double measure_cpu_percent(const std::string& filters) {
  constexpr int kFrames = 180;
  std::clock_t busy = 0;
  gint64 elapsed = 0;
  Run(kLiveSize, kFrames + 1, true, filters).play({}, [&](GstBuffer*, int frame) {
    if (frame != 0 && frame != kFrames) return;
    busy = std::clock() - busy;
    elapsed = g_get_monotonic_time() - elapsed;
  });
  return 100.0 * static_cast<double>(busy) / CLOCKS_PER_SEC * G_USEC_PER_SEC /
         static_cast<double>(elapsed);
}

}  // namespace

bool run_gl() {
  const bool on_cpu = gst_cl_context_is_cpu(Ref(gst_cl_context_new(nullptr, nullptr)).get());
  const int frames = on_cpu || g_strcmp0(g_getenv("GST_CL_GL_ROUTE"), "copy") == 0 ? 50 : 1000;
  bool is_correct = print_throughput(kLiveSize, "smpte", frames);
  // Drawing the default pattern can take a data-centre GPU longer than all three filters.
  for (const char* pattern : {"smpte", "red"})
    is_correct &= print_throughput({3840, 2160}, pattern, frames);
  print_latency();
  g_print("1080p60 live: the process takes %.1f%% of a core, and %.1f%% without the filters\n",
          measure_cpu_percent(kChain), measure_cpu_percent("identity"));
  return is_correct;
}

}  // namespace gstcl::bench
