// Long and concurrent runs. CLFILTERS_TEST_LONG=1 makes them a million frames and 500 restarts.
#include <gst/cl/gstcl.h>
#include <malloc.h>

#include <filesystem>
#include <thread>
#include <utility>

#include "tests/check/check.hpp"
#include "tests/layer/layer.hpp"
#include "tests/support/pipeline.hpp"
#include "tests/support/process.hpp"

namespace gstcl::test {
namespace {

struct Usage {
  explicit Usage(const Layer& layer)
      : references(layer.references), device_bytes(layer.device_bytes) {}

  static long count_entries(const char* directory) {
    return std::distance(std::filesystem::directory_iterator(directory), {});
  }

  void print(const char* when) const {
    g_print(
        "%s: heap %ld KiB, resident %ld KiB, device %zu KiB, %ld OpenCL references, %ld "
        "descriptors, %ld threads\n",
        when, heap_bytes >> 10, get_resident_bytes >> 10, device_bytes >> 10, references,
        descriptors, threads);
  }

  long references;
  size_t device_bytes;
  long get_resident_bytes = test::get_resident_bytes();
  long heap_bytes = static_cast<long>(mallinfo2().uordblks + mallinfo2().hblkhd);
  long descriptors = count_entries("/proc/self/fd");
  long threads = count_entries("/proc/self/task");
};

// Allocators keep freed blocks for each thread, and a CPU driver has a thread for each core.
void check_heap_growth(const Usage& before, const Usage& after, long max_bytes) {
  if (g_getenv("GLIBC_TUNABLES") && g_getenv("G_SLICE")) {
    CHECK(after.heap_bytes - before.heap_bytes < max_bytes);
  } else {
    skip_test(SkipKind::kEnvironment, "the heap check needs GLIBC_TUNABLES and G_SLICE");
  }
}

// A background build of a program grows the heap once, and a leak grows it in every interval.
// Returns the usage around the first interval with less than `max_growth` bytes, or else the last.
std::pair<Usage, Usage> find_stable_interval(const Usage& start, long max_growth,
                                             const auto& run_interval) {
  constexpr int kMaxIntervalCount = 10;
  start.print("at the start");
  Usage before = start;
  Usage after = start;
  for (int interval = 1; interval <= kMaxIntervalCount; ++interval) {
    before = std::exchange(after, run_interval());
    after.print(format_string("after interval %d", interval).c_str());
    if (after.heap_bytes - before.heap_bytes < max_growth) break;
  }
  return {before, after};
}

std::string describe_full_chain() {
  std::string chain;
  for (const ElementTestCase& test_case : get_test_cases()) {
    if (!g_str_equal(test_case.factory, "clconvert"))
      chain += test_case.description(test_case.factory) + " ! ";
  }
  return chain + "clconvert ! capsfilter caps=video/x-raw,format=BGRA";
}

void check_constant_memory(const Layer& layer, const std::string& chain, int frames) {
  constexpr int kInFlight = 3;
  Random random(1);
  const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {64, 48}, random);
  ElementHarness harness(chain);
  const Ref output = to_buffer(harness.filter(input));
  std::vector<guint8> expected(gst_buffer_get_size(output.get()));
  gst_buffer_extract(output.get(), 0, expected.data(), expected.size());
  const Ref frame = to_buffer(input);
  const auto measure_usage_after = [&](int count) {
    for (int i = 0; i < count + kInFlight; ++i) {
      if (i < count) CHECK_EQUAL(harness.push(frame), GST_FLOW_OK);
      if (i >= kInFlight)
        CHECK_EQUAL(gst_buffer_memcmp(harness.pull().get(), 0, expected.data(), expected.size()),
                    0);
    }
    gst_pad_peer_query(harness.harness()->srcpad, Ref(gst_query_new_drain()).get());
    return Usage(layer);
  };
  // The smallest leak is 32 bytes a frame.
  const long max_growth = 16L * frames;
  const Usage start = measure_usage_after(200);
  const auto [before, after] =
      find_stable_interval(start, max_growth, [&] { return measure_usage_after(frames); });
  check_heap_growth(before, after, max_growth);
  CHECK(after.device_bytes == start.device_bytes && after.references <= before.references + 30);
}

TEST(test_memory_is_constant_across_frames) {
  const Layer& layer = Layer::install();
  check_constant_memory(layer, "clbilateral ! cllut preset=sepia ! clpyrdown ! clfedresize",
                        is_long_run() ? 1'000'000 : 10'000);
  const Environment host_memory("GST_CL_HOST_MEMORY", "copy");
  check_constant_memory(layer, describe_full_chain(), is_long_run() ? 20'000 : 2000);
}

TEST(test_restarts_leak_no_resources) {
  const Layer& layer = Layer::install();
  const Ref program_cache_owner(gst_cl_context_new(nullptr, nullptr));
  const Pipeline pipeline(
      "videotestsrc num-buffers=3 ! video/x-raw,format=RGBA,width=64,height=48 ! " +
      describe_full_chain() + " ! queue ! fakesink");
  const auto measure_usage_after = [&](int restarts) {
    for (int i = 0; i < restarts; ++i) {
      CHECK_NO_ERROR(pipeline.run());
      gst_element_set_state(pipeline.get(), GST_STATE_NULL);
    }
    return Usage(layer);
  };
  const int restarts = is_long_run() ? 500 : 40;
  const long max_growth = 512L * restarts;
  const auto [before, after] = find_stable_interval(measure_usage_after(10), max_growth,
                                                    [&] { return measure_usage_after(restarts); });
  CHECK(after.references == before.references && after.device_bytes == 0 &&
        after.descriptors == before.descriptors);
  // GLib keeps up to two idle threads.
  CHECK(after.threads <= before.threads + 2);
  check_heap_growth(before, after, max_growth);
}

TEST(test_sixteen_concurrent_pipelines) {
  std::vector<std::jthread> streams;
  std::atomic<int> matching_frame_count = 0;
  const int frames = is_long_run() ? 2000 : 20;
  streams.reserve(16);
  for (unsigned seed = 0; seed < 16; ++seed) {
    streams.emplace_back([&, seed] {
      Random random(seed);
      const ElementTestCase& test_case = get_test_cases()[seed % get_test_cases().size()];
      const Pipeline pipeline("appsrc name=source max-bytes=0 ! " + test_case.description() +
                              " ! queue ! appsink name=sink sync=false");
      pipeline.play();
      std::vector<std::pair<Picture, Picture>> cases;
      for (int i = 0; i < 5; ++i) {
        const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {96, 54}, random);
        pipeline.push("source", input);
        cases.emplace_back(input, read_picture(pipeline.pull("sink")));
        CHECK_PICTURE(cases[i].second, test_case.expected(input));
      }
      for (int i = 0; i < frames + 3; ++i) {
        if (i < frames) pipeline.push("source", cases[i % 5].first);
        if (i >= 3)
          matching_frame_count += read_picture(pipeline.pull("sink")) == cases[(i - 3) % 5].second;
      }
    });
  }
  streams.clear();
  CHECK_EQUAL(matching_frame_count, 16 * frames);
}

}  // namespace
}  // namespace gstcl::test
