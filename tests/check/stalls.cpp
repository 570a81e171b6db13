// Frames must not wait for builds or table uploads. tests/layer blocks those calls, so a frame that
// waits for one deadlocks, and the layer then aborts the test.
#include <gst/base/gstbasesink.h>
#include <gst/cl/gstcl.h>

#include <filesystem>
#include <thread>

#include "tests/check/check.hpp"
#include "tests/layer/layer.hpp"
#include "tests/reference/color.hpp"
#include "tests/reference/spatial.hpp"
#include "tests/support/process.hpp"

namespace gstcl::test {
namespace {

Picture make_input(GstVideoFormat format) {
  Random random(1);
  return noise(format, {64, 48}, random);
}

// Runs `change` on another thread, and `process_frames` twice with `call` blocked: while `change`
// waits for such a call, and after it has returned. Returns whether any call was blocked meanwhile.
bool process_during_change(Layer& layer, BlockedCall call, const std::function<void()>& change,
                           const std::function<void()>& process_frames) {
  layer.set_blocked_call(call);
  std::atomic<bool> has_returned = false;
  std::jthread application([&] {
    change();
    has_returned = true;
  });
  while (!has_returned && layer.blocked_thread_count == 0) g_usleep(1000);
  const bool was_blocked = layer.blocked_thread_count > 0;
  process_frames();
  layer.set_blocked_call(BlockedCall::kNone);
  application.join();
  layer.set_blocked_call(call);
  process_frames();
  layer.set_blocked_call(BlockedCall::kNone);
  while (layer.blocked_thread_count > 0) g_usleep(1000);
  return was_blocked;
}

TEST(test_frames_do_not_wait_for_builds_of_new_settings) {
  Layer& layer = Layer::install();
  const Picture input = make_input(GST_VIDEO_FORMAT_RGBA);
  using Changes = std::vector<std::pair<const char*, const char*>>;
  const std::vector<std::pair<const char*, Changes>> test_cases{
      {"clbilateral",
       {{"diameter", "3"}, {"diameter", "9"}, {"diameter", "21"}, {"border", "replicate"}}},
      {"clconvolve",
       {{"sigma", "0.3"},
        {"sigma", "20"},
        {"preset", "gradient"},
        {"kernel", "<<1,2,3,4,5>,<1,1,1,1,1>,<0,0,7,0,0>>"},
        {"kernel", "<<1,-2,3,4,5>>"}}},
      {"clfedresize",
       {{"width", "50"}, {"width", "7"}, {"width", "64"}, {"width", "200"}, {"width", "0"}}},
      {"cllut", {{"preset", "invert"}, {"preset", "sepia"}, {"strength", "0.5"}}},
      {"clpyramid name=subject subject.src_1 ! identity", {{"mode", "laplacian"}}},
      {"clpyrdown", {{"levels", "3"}, {"levels", "2"}}},
      {"clpyrup", {{"levels", "3"}, {"levels", "2"}}},
      {"clsift",
       {{"first-octave", "-1"},
        {"levels", "5"},
        {"sigma", "0.6"},
        {"view", "keypoints"},
        {"view", "dog"}}}};
  int blocked_count = 0;
  for (const auto& [description, changes] : test_cases) {
    ElementHarness harness(description);
    const char* name = GST_IS_BIN(harness.element()) ? "subject" : nullptr;
    harness.filter(input);
    for (const auto& [property, value] : changes) {
      // An abort would not print the context of note_context().
      g_print("%s %s=%s\n", description, property, value);
      blocked_count += process_during_change(
          layer, BlockedCall::kBuild, [&] { harness.set(property, value, name); },
          [&] { harness.filter(input); });
    }
  }
  CHECK(blocked_count > 0);
}

TEST(test_frames_do_not_wait_for_builds_of_new_pad) {
  Layer& layer = Layer::install();
  const Picture input = make_input(GST_VIDEO_FORMAT_GRAY8);
  ElementHarness harness("clpyramid name=subject subject.src_1 ! identity");
  harness.filter(input);
  GstElement* sink = gst_element_factory_make_full("fakesink", "async", FALSE, nullptr);
  gst_bin_add(GST_BIN(harness.element()), sink);
  gst_element_sync_state_with_parent(sink);
  const auto link_pad = [&] {
    CHECK(gst_element_link_pads(harness.element("subject"), "src_0", sink, "sink"));
  };
  process_during_change(layer, BlockedCall::kBuild, link_pad,
                        [&] { CHECK_PICTURE(harness.filter(input), pyr_down(input)); });
  const Ref sample(gst_base_sink_get_last_sample(GST_BASE_SINK(sink)));
  CHECK(sample);
  CHECK(from_buffer(gst_sample_get_buffer(sample.get()), gst_sample_get_caps(sample.get())) ==
        input);
}

TEST(test_frames_do_not_wait_for_table_upload) {
  const Environment schedule("GST_CL_SCHEDULE", "baseline");
  Layer& layer = Layer::install();
  // All pipelines then share one SubmissionSerializer.
  layer.device.gpu_vendor_id = kNvidiaVendorId;
  const TemporaryDirectory directory;
  const std::string path = directory.write("grade.cube", format_cube(teal_and_orange, 5));
  const Picture input = make_input(GST_VIDEO_FORMAT_RGBA);
  ElementHarness harness("cllut preset=sepia");
  ElementHarness other_pipeline("cllut preset=sepia");
  const auto process_frames = [&] {
    harness.filter(input);
    CHECK_PICTURE(other_pipeline.filter(input), graded(input, sepia));
  };
  process_frames();
  CHECK(process_during_change(
      layer, BlockedCall::kTableUpload, [&] { harness.set("location", path); }, process_frames));
  CHECK_PICTURE(harness.filter(input), graded(input, sampled(teal_and_orange, 5)));
}

TEST(test_frames_do_not_wait_for_cold_start_of_other_pipeline) {
  const TemporaryDirectory directory;
  const Environment cache("XDG_CACHE_HOME", directory.path().c_str());
  const Environment schedule("GST_CL_SCHEDULE", "baseline");
  Layer& layer = Layer::install();
  layer.device.gpu_vendor_id = kNvidiaVendorId;
  const Picture input = make_input(GST_VIDEO_FORMAT_GRAY8);
  ElementHarness harness("clpyrdown");
  harness.filter(input);
  CHECK(process_during_change(
      layer, BlockedCall::kBuild,
      [&] { CHECK_PICTURE(ElementHarness("clpyrup").filter(input), pyr_up(input)); },
      [&] { CHECK_PICTURE(harness.filter(input), pyr_down(input)); }));
  CHECK(std::filesystem::exists(directory.path() / "gst-clfilters"));
  std::array<char, 256> version{};
  clGetDeviceInfo(gst_cl_context_get_device(Ref(gst_cl_context_new(nullptr, nullptr)).get()),
                  CL_DEVICE_VERSION, version.size(), version.data(), nullptr);
  // PoCL's compiler blocks every launch in its process, so it must run in gst-cl-compiler.
  if (std::string_view(version.data()).contains("PoCL")) CHECK_EQUAL(layer.source_program_count, 0);
}

TEST(test_tuned_kernel_takes_over_after_diameter_change) {
  Layer& layer = Layer::install();
  const Picture input = make_input(GST_VIDEO_FORMAT_GRAY8);
  const Expected expected = bilateral(input, {7});
  ElementHarness harness("clbilateral diameter=5");
  harness.filter(input);
  CHECK_MENTIONS(layer.get_last_launch_options(), "RADIUS=2");
  harness.set("diameter", "7");
  // The general kernel serves meanwhile. The test's timeout ends this loop if it never stops.
  while (!layer.get_last_launch_options().contains("RADIUS=3")) {
    g_usleep(G_USEC_PER_SEC / 20);
    CHECK_PICTURE(harness.filter(input), expected);
  }
}

}  // namespace
}  // namespace gstcl::test
