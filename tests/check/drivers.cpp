// The limits and quirks of other vendors' drivers, emulated by tests/layer.
#include <gst/cl/gstcl.h>
#include <sys/mman.h>

#include <filesystem>
#include <fstream>

#include "tests/check/check.hpp"
#include "tests/layer/layer.hpp"
#include "tests/reference/spatial.hpp"
#include "tests/support/features.hpp"
#include "tests/support/pipeline.hpp"
#include "tests/support/process.hpp"

namespace gstcl::test {
namespace {

Picture make_input(GstVideoFormat format = GST_VIDEO_FORMAT_GRAY8) {
  Random random(1);
  return noise(format, {64, 24}, random);
}

Layer& emulate_device(const EmulatedDevice& device, const char* schedule) {
  g_setenv("GST_CL_SCHEDULE", schedule, TRUE);
  g_unsetenv("GST_CL_HOST_MEMORY");
  Layer& layer = Layer::install();
  layer.device = device;
  return layer;
}

// The kernels of a GPU, which PoCL takes twice as long to optimize, run only briefly here.
Layer& emulate_limited_gpu(const EmulatedDevice& device) {
  g_setenv("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable", TRUE);
  return emulate_device(device, "gpu");
}

void check_downsample_uses_baseline(Layer& layer) {
  const Picture input = make_input();
  ElementHarness harness("clpyrdown");
  for (int i = 0; i < 2; ++i) CHECK_PICTURE(harness.filter(input), pyr_down(input));
  CHECK(layer.get_launched_kernels() == std::set<std::string>{"pyrdown_baseline"});
  CHECK_NO_ERROR(harness.message());
}

TEST(test_group_limit_128_selects_next_tuned_kernel) {
  Layer& layer = emulate_limited_gpu({.max_group_size = 128});
  const Picture gray = make_input();
  CHECK(ElementHarness("clpyrdown levels=2").filter(gray) == gaussian_level(gray, 2));
  const Picture color = make_input(GST_VIDEO_FORMAT_RGBA);
  CHECK_PICTURE(ElementHarness("clbilateral diameter=9").filter(color), bilateral(color, {9}));
  // The first candidates, pyrdown_twice and bilateral_block, have 256 work-items.
  CHECK(layer.get_launched_kernels() == std::set<std::string>{"bilateral", "pyrdown"});
}

TEST(test_group_limit_32_runs_every_element) {
  emulate_device({.max_group_size = 32}, "gpu");
  const Picture input = make_input();
  for (const ElementTestCase& test_case : each_test_case()) {
    CHECK_PICTURE(ElementHarness(test_case.description()).filter(input), test_case.expected(input));
  }
  Random random(1);
  ElementHarness sift("clsift");
  CHECK(!find_features(sift, spots(GST_VIDEO_FORMAT_GRAY8, {96, 64}, random)).points.empty());
}

TEST(test_kernel_group_limit_selects_baseline_kernel) {
  check_downsample_uses_baseline(emulate_device({.max_kernel_group_size = 16}, "gpu"));
}

TEST(test_small_local_memory_selects_next_kernel) {
  Layer& layer = emulate_limited_gpu({.local_memory_size = 1024});
  const Picture input = make_input();
  CHECK_PICTURE(ElementHarness("clbilateral").filter(input), bilateral(input));
  CHECK(!layer.get_launched_kernels().contains("bilateral_block"));
}

TEST(test_failed_tuned_build_selects_baseline_kernel) {
  Layer& layer = Layer::install();
  layer.failing_builds = KernelSet::kTuned;
  check_downsample_uses_baseline(layer);
}

TEST(test_failed_tuned_launch_selects_baseline_kernel) {
  Layer& layer = Layer::install();
  layer.failing_launches = KernelSet::kTuned;
  check_downsample_uses_baseline(layer);
}

// Filters a frame in a read-only mapping, as a camera's is, on a driver that uses it in place only
// with `required_flags`. Returns the number of uploads.
guint64 filter_read_only_mapping(cl_mem_flags required_flags) {
  const Picture input = make_input();
  const size_t size = input.info.size;
  void* mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  gst_buffer_extract(to_buffer(input).get(), 0, mapping, size);
  CHECK_EQUAL(mprotect(mapping, size, PROT_READ), 0);
  const auto rejects_buffer = [=](cl_mem_flags flags, const void* host) {
    return host == mapping && (flags & required_flags) != required_flags;
  };
  emulate_device({.gpu_vendor_id = kIntelVendorId,
                  .has_unified_memory = true,
                  .rejects_buffer = rejects_buffer},
                 "baseline");
  ElementHarness harness("clpyrdown");
  harness.send_caps(input.caps());
  CHECK_EQUAL(harness.push(Ref(gst_buffer_new_wrapped_full(GST_MEMORY_FLAG_READONLY, mapping, size,
                                                           0, size, nullptr, nullptr))),
              GST_FLOW_OK);
  CHECK_PICTURE(harness.pull_picture(), pyr_down(input));
  return get_statistic(harness.element(), "uploads");
}

TEST(test_intel_uses_read_only_mapping_in_place) {
  CHECK_EQUAL(filter_read_only_mapping(CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS), 0);
}

TEST(test_rejected_host_pointer_is_uploaded) {
  CHECK_EQUAL(filter_read_only_mapping(~cl_mem_flags{0}), 1);
}

TEST(test_clover_is_skipped_and_error_names_rusticl) {
  emulate_device({.gpu_vendor_id = kAmdVendorId, .language_version = "OpenCL C 1.1 "}, "baseline");
  const std::string error = Pipeline("videotestsrc num-buffers=1 ! clpyrdown ! fakesink").run();
  CHECK_MENTIONS(error, "No OpenCL device");
  CHECK_MENTIONS(error, "RUSTICL_ENABLE");
}

TEST(test_rusticl_builds_without_fma) {
  Layer& layer =
      emulate_device({.gpu_vendor_id = kAmdVendorId, .platform_name = "rusticl"}, "baseline");
  const Picture input = make_input();
  ElementHarness harness("clbilateral");
  CHECK_PICTURE(harness.filter(input), bilateral(input));
  CHECK_MENTIONS(layer.get_last_launch_options(), "HAS_FMA=0");
}

TEST(test_kernels_call_fma_only_under_its_macro) {
  int call_count = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(
           format_string("%s/kernels", g_getenv("CLFILTERS_SOURCE")))) {
    if (!file.is_regular_file()) continue;
    note_context(file.path());
    std::ifstream stream(file.path());
    std::string directive;
    for (std::string line; std::getline(stream, line);) {
      if (line.starts_with("#if") || line.starts_with("#e")) directive = line;
      if (!line.contains("fma(")) continue;
      CHECK_MENTIONS(directive, "if HAS_FMA");
      ++call_count;
    }
  }
  CHECK(call_count > 0);
}

// Mali copies and blocks for CL_MEM_USE_HOST_PTR.
Layer& emulate_mali() {
  const auto check_flags = [](cl_mem_flags flags, const void* /*host*/) {
    CHECK((flags & CL_MEM_USE_HOST_PTR) == 0);
    return false;
  };
  return emulate_device(
      {.gpu_vendor_id = kArmVendorId, .has_unified_memory = true, .rejects_buffer = check_flags},
      "baseline");
}

TEST(test_mali_maps_frames_without_transfers) {
  const Layer& layer = emulate_mali();
  Random random(1);
  ElementHarness harness("clpyrdown");
  // More frames than the pools hold, so that buffers are mapped again.
  constexpr int kFrameCount = 8;
  for (int i = 0; i < kFrameCount; ++i) {
    const Picture input = noise(GST_VIDEO_FORMAT_GRAY8, {64, 24}, random);
    CHECK_EQUAL(harness.push(harness.pooled(input)), GST_FLOW_OK);
    CHECK_PICTURE(harness.pull_picture(), pyr_down(input));
  }
  CHECK_EQUAL(get_statistic(harness.element(), "uploads"), 0);
  for (int i = 0; i < kFrameCount; ++i) {
    const Picture input = noise(GST_VIDEO_FORMAT_GRAY8, {64, 24}, random);
    CHECK_PICTURE(harness.filter(input), pyr_down(input));
  }
  // The CPU copies each frame that is not from the pool.
  CHECK_EQUAL(get_statistic(harness.element(), "uploads"), kFrameCount);
  CHECK_EQUAL(get_statistic(harness.element(), "downloads"), 0);
  CHECK_EQUAL(layer.transfer_count, 0);
  CHECK(layer.map_count >= 4L * kFrameCount);
}

// Decoders push frames that they keep mapped.
TEST(test_mali_counts_upload_of_mapped_frame) {
  const Layer& layer = emulate_mali();
  const Picture input = make_input();
  ElementHarness harness("clpyrdown");
  const Ref buffer = harness.pooled(input);
  GstMapInfo map;
  CHECK(gst_buffer_map(buffer.get(), &map, GST_MAP_READWRITE));
  CHECK_EQUAL(harness.push(buffer), GST_FLOW_OK);
  CHECK_PICTURE(harness.pull_picture(), pyr_down(input));
  gst_buffer_unmap(buffer.get(), &map);
  CHECK_EQUAL(get_statistic(harness.element(), "uploads"), layer.transfer_count);
}

// Each symbol of the loader has the version of OpenCL that introduced it.
TEST(test_library_imports_only_opencl_1_2) {
  const Outcome symbols =
      run_command(format_string("nm -D --undefined-only %s", g_getenv("CLFILTERS_LIBRARY")));
  CHECK_MENTIONS(symbols.output, "clCreateBuffer@OPENCL_1.");
  CHECK(!symbols.output.contains("@OPENCL_2.") && !symbols.output.contains("@OPENCL_3."));
}

}  // namespace
}  // namespace gstcl::test
