// Driver errors, slow commands and memory limits, injected by tests/layer.
#include <gst/app/app.h>
#include <gst/cl/gstcl.h>

#include <thread>

#include "tests/check/check.hpp"
#include "tests/layer/layer.hpp"
#include "tests/support/features.hpp"
#include "tests/support/pipeline.hpp"

namespace gstcl::test {
namespace {

constexpr int kFrameCount = 2;
constexpr const char* kDownsamplePipeline =
    "videotestsrc num-buffers=1 ! video/x-raw,format=GRAY8 ! clpyrdown ! fakesink";

struct RunResult {
  std::vector<std::string> errors;
  int correct_frame_count = 0;
};

// A frame that can be mapped must be correct.
RunResult run_once(const ElementTestCase& test_case, const std::string& source,
                   const Expected& expected) {
  const Pipeline pipeline(source + " ! " + test_case.description() +
                          " ! appsink name=sink sync=false wait-on-eos=false");
  RunResult run;
  GstElement* element = pipeline.element("subject");
  const auto collect_errors = [&](GstClockTime timeout) {
    const auto types = static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
    for (Ref<GstMessage> message; (message = Ref(gst_bus_timed_pop_filtered(
                                       GST_ELEMENT_BUS(pipeline.get()), timeout, types)));
         timeout = 0) {
      if (message->src == GST_OBJECT(element))
        run.errors.push_back(get_message_text(message.get()));
    }
  };
  pipeline.play();
  collect_errors(GST_CLOCK_TIME_NONE);
  while (
      const Ref sample{gst_app_sink_try_pull_sample(GST_APP_SINK(pipeline.element("sink")), 0)}) {
    GstBuffer* buffer = gst_sample_get_buffer(sample.get());
    GstMemory* memory = gst_buffer_peek_memory(buffer, 0);
    GstMapInfo map;
    if (!gst_memory_map(memory, &map, GST_MAP_READ)) continue;
    const Ref copy(gst_buffer_new_memdup(map.data, map.size));
    gst_memory_unmap(memory, &map);
    CHECK_PICTURE(from_buffer(copy.get(), gst_sample_get_caps(sample.get())), expected);
    ++run.correct_frame_count;
  }
  gst_element_set_state(pipeline.get(), GST_STATE_READY);
  collect_errors(0);
  return run;
}

// Fails each call or command in turn, until the index exceeds their number.
void fail_each_call(Layer& layer, void (Layer::*fail_after)(int), const ElementTestCase& test_case,
                    bool uses_pool) {
  // For a static pattern, videotestsrc crashes if a map fails. This one moves by its own width.
  const std::string source = format_string(
      "videotestsrc pattern=circular horizontal-speed=20 num-buffers=%d ! "
      "video/x-raw,format=GRAY8,width=20,height=12 ! identity drop-allocation=%d",
      kFrameCount, !uses_pool);
  const Pipeline unfiltered(source + " ! appsink name=sink");
  unfiltered.play();
  const Expected expected = test_case.expected(read_picture(unfiltered.pull("sink")));
  CHECK_EQUAL(run_once(test_case, source, expected).correct_frame_count, kFrameCount);
  const long references = layer.references;
  int error_count = 0;
  for (int call_index = 0;; ++call_index) {
    (layer.*fail_after)(call_index);
    const RunResult run = run_once(test_case, source, expected);
    const std::string failure = layer.reset_failure();
    note_context(format_string("%s, %s, %s, call %d", test_case.factory,
                               g_getenv("GST_CL_HOST_MEMORY"),
                               uses_pool ? "device memory" : "system memory", call_index));
    // The program of a user's function stays until the next build, if it was built.
    CHECK(layer.references <= references);
    if (failure.empty()) break;
    // The failure can have no effect, as when a cached program is built again.
    if (!run.errors.empty() || run.correct_frame_count < kFrameCount)
      CHECK_EQUAL(run.errors.size(), 1);
    for (const std::string& error : run.errors) {
      CHECK_MENTIONS(error, failure);
      CHECK_MENTIONS(error, error.find(". Use ") == std::string::npos ? ". Update " : ". Use ");
      ++error_count;
    }
  }
  CHECK(error_count > 0);
}

// Background builds of other candidates would change the counts of calls and references.
Environment select_baseline_kernels() { return {"GST_CL_SCHEDULE", "baseline"}; }

void fail_while_streaming(void (Layer::*fail_after)(int)) {
  const Environment schedule = select_baseline_kernels();
  Layer& layer = Layer::install();
  for (const char* mode : {"share", "copy", "map"}) {
    const Environment host_memory("GST_CL_HOST_MEMORY", mode);
    // Keeps the programs.
    const Ref context(gst_cl_context_new(nullptr, nullptr));
    for (const ElementTestCase& test_case : each_test_case()) {
      // It forwards SDR frames, and shares its pass with clconvert.
      if (g_str_equal(test_case.factory, "cltonemap")) continue;
      for (const bool uses_pool : {true, false})
        fail_each_call(layer, fail_after, test_case, uses_pool);
    }
  }
}

TEST(test_failed_call_posts_one_error) { fail_while_streaming(&Layer::fail_call_after); }

TEST(test_failed_command_posts_one_error) { fail_while_streaming(&Layer::fail_command_after); }

TEST(test_failed_call_during_start_posts_one_error) {
  const Environment schedule = select_baseline_kernels();
  Layer& layer = Layer::install();
  fail_each_call(layer, &Layer::fail_call_after, get_test_cases().front(), true);
  CHECK_EQUAL(layer.references, 0);
}

TEST(test_failed_build_names_kernel_and_is_retried) {
  Layer& layer = Layer::install();
  const Ref program_owner(gst_cl_context_new(nullptr, nullptr));
  layer.failing_builds = KernelSet::kAll;
  CHECK_MENTIONS(Pipeline(kDownsamplePipeline).run(),
                 "build the kernel 'pyrdown_baseline': CL_BUILD_PROGRAM_FAILURE. Update");
  layer.failing_builds = KernelSet::kNone;
  CHECK_NO_ERROR(Pipeline(kDownsamplePipeline).run());
}

TEST(test_oversized_frame_fails_before_allocation) {
  Layer& layer = Layer::install();
  layer.device.max_allocation_size = 1 << 20;
  for (const ElementTestCase& test_case : each_test_case()) {
    const Pipeline pipeline("videotestsrc ! video/x-raw,format=RGBA,width=8192,height=8192 ! " +
                            test_case.description() + " ! fakesink");
    CHECK_MENTIONS(pipeline.run(), "can allocate (1048576). Use smaller frames");
    CHECK(layer.device_bytes < 10'000);
  }
  CHECK_MENTIONS(Pipeline("videotestsrc ! video/x-raw,format=GRAY8 ! clsift ! fakesink").run(),
                 "Memory for the scale space");
}

TEST(test_sift_1080p_allocates_once_and_under_256_mib) {
  Layer& layer = Layer::install();
  Random random(1);
  const Picture input = spots(GST_VIDEO_FORMAT_RGBA, {1920, 1080}, random);
  ElementHarness harness("clsift");
  const auto count_allocations_after = [&](int frame_count) {
    for (int i = 0; i < frame_count; ++i) {
      CHECK_EQUAL(harness.push(harness.pooled(input)), GST_FLOW_OK);
      CHECK(read_features(harness.pull().get()).points.size() > 1000);
    }
    return layer.allocation_count.load();
  };
  const long initial_count = count_allocations_after(3);
  CHECK_EQUAL(count_allocations_after(3), initial_count);
  g_print("clsift and its input hold %zu MiB\n", layer.device_bytes >> 20);
  CHECK(layer.device_bytes < 256 << 20);
  find_features(harness, Picture(GST_VIDEO_FORMAT_RGBA, {320, 240}));
  CHECK(layer.device_bytes < 16 << 20);
}

TEST(test_failed_launch_of_last_candidate_posts_error) {
  Layer::install().failing_launches = KernelSet::kAll;
  CHECK_MENTIONS(Pipeline(kDownsamplePipeline).run(), "launch a kernel: CL_OUT_OF_RESOURCES");
}

TEST(test_wait_for_slow_gpu_sleeps) {
  const Environment schedule = select_baseline_kernels();
  Layer& layer = Layer::install();
  layer.device.gpu_vendor_id = kNvidiaVendorId;
  ElementHarness harness("clpyrdown");
  const Picture input(GST_VIDEO_FORMAT_GRAY8, {64, 48});
  harness.filter(input);
  layer.is_busy = true;
  layer.blocking_wait_count = layer.status_query_count = 0;
  const std::jthread device([&] {
    g_usleep(G_USEC_PER_SEC / 2);
    layer.is_busy = false;
  });
  harness.filter(input);
  // A spinning core would query millions of times, and NVIDIA's own waits spin.
  CHECK(layer.status_query_count > 10 && layer.status_query_count < 20'000);
  CHECK_EQUAL(layer.blocking_wait_count, 0);
}

}  // namespace
}  // namespace gstcl::test
