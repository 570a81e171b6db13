#include <gst/app/app.h>

#include "tests/check/check.hpp"
#include "tests/reference/spatial.hpp"
#include "tests/support/pipeline.hpp"

namespace gstcl::test {
namespace {

std::string describe_branch(int level, const std::string& elements = "queue") {
  return format_string(" pyramid.src_%d ! %s ! appsink sync=false name=level%d", level,
                       elements.c_str(), level);
}

Picture pull_level(const Pipeline& pipeline, int level) {
  return read_picture(pipeline.pull(format_string("level%d", level).c_str()));
}

TEST(test_levels_match_reference_across_caps_changes) {
  Random random(1);
  const Pipeline pipeline("appsrc name=source ! clpyramid name=pyramid" + describe_branch(3) +
                          describe_branch(0) + describe_branch(1) + describe_branch(14));
  pipeline.play();
  for (const GstVideoFormat format : kPlaneFormats) {
    for (const Size size : make_test_sizes(random)) {
      const Picture input = noise(format, size, random);
      for (const bool laplacian : {false, true}) {
        g_object_set(pipeline.element("pyramid"), "mode", laplacian, nullptr);
        pipeline.push("source", input);
        for (const int level : {0, 1, 3, 14}) {
          CHECK_PICTURE(pull_level(pipeline, level), laplacian
                                                         ? laplacian_level(input, level)
                                                         : unchanged(gaussian_level(input, level)));
        }
      }
    }
  }
}

TEST(test_adjacent_levels_match_reference_across_tiles) {
  Random random(9);
  const Pipeline pipeline("appsrc name=source ! clpyramid name=pyramid" + describe_branch(1) +
                          describe_branch(2) + describe_branch(4) + describe_branch(5));
  pipeline.play();
  for (const GstVideoFormat format : kPlaneFormats) {
    std::vector<Size> sizes = make_test_sizes(random);
    // The last tile has 0 to 5 pixels that no other tile covers.
    for (int extra = 0; extra < 6; ++extra) sizes.push_back({224 + extra, 117 - extra});
    for (const Size size : sizes) {
      const Picture input = noise(format, size, random);
      pipeline.push("source", input);
      for (const int level : {1, 2, 4, 5})
        CHECK_PICTURE(pull_level(pipeline, level), unchanged(gaussian_level(input, level)));
    }
  }
}

TEST(test_one_upload_and_downloads_only_for_system_memory_pads) {
  const Environment host_memory("GST_CL_HOST_MEMORY", "copy");
  const Pipeline pipeline("videotestsrc num-buffers=10 ! clpyramid name=pyramid" +
                          describe_branch(1) +
                          describe_branch(2, "queue ! video/x-raw(memory:CLMemory)") +
                          " pyramid.src_0 ! queue ! fakesink pyramid.src_3 ! queue ! clpyrup ! "
                          "video/x-raw(memory:CLMemory) ! fakesink");
  g_object_set(pipeline.element("level1"), "wait-on-eos", FALSE, nullptr);
  g_object_set(pipeline.element("level2"), "wait-on-eos", FALSE, nullptr);
  CHECK(pipeline.run().empty());
  CHECK_EQUAL(pipeline.total("uploads"), 10);
  CHECK_EQUAL(pipeline.total("downloads"), 10);
}

TEST(test_each_pad_negotiates_its_memory_type) {
  Random random(2);
  const std::string through_gl = "queue ! video/x-raw(memory:GLMemory) ! gldownload ! video/x-raw";
  const Pipeline pipeline("appsrc name=source ! clpyramid name=pyramid" +
                          describe_branch(0, through_gl) + describe_branch(1, through_gl) +
                          describe_branch(2, "queue ! video/x-raw(memory:CLMemory)") +
                          describe_branch(3));
  pipeline.play();
  for (int i = 0; i < 6; ++i) {
    const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {131, 70}, random);
    pipeline.push("source", input);
    for (int level = 0; level < 4; ++level) {
      CHECK_PICTURE(pull_level(pipeline, level), unchanged(gaussian_level(input, level)));
    }
  }
}

TEST(test_request_pads_are_added_and_released_while_playing) {
  Random random(3);
  const Pipeline pipeline("appsrc name=source ! clpyramid name=pyramid" + describe_branch(2));
  pipeline.play();
  GstElement* pyramid = pipeline.element("pyramid");
  const auto check_frame = [&](const std::vector<int>& levels) {
    const Picture input = noise(GST_VIDEO_FORMAT_I420, {75, 41}, random);
    pipeline.push("source", input);
    for (const int level : levels)
      CHECK_PICTURE(pull_level(pipeline, level), unchanged(gaussian_level(input, level)));
  };
  check_frame({2});
  for (const int level : {0, 4, 1, 4}) {
    const Ref pad(gst_element_request_pad_simple(pyramid, format_string("src_%d", level).c_str()));
    check_frame({2});
    while (get_statistic(pyramid, "frames") % 4 != 2) g_thread_yield();
    GstElement* sink = gst_element_factory_make("appsink", format_string("level%d", level).c_str());
    g_object_set(sink, "async", FALSE, "sync", FALSE, nullptr);
    gst_bin_add(GST_BIN(pipeline.get()), sink);
    gst_element_sync_state_with_parent(sink);
    CHECK(gst_element_link_pads(pyramid, GST_PAD_NAME(pad.get()), sink, "sink"));
    check_frame({2, level});
    gst_element_set_state(sink, GST_STATE_NULL);
    check_frame({2});
    gst_element_release_request_pad(pyramid, pad.get());
    gst_bin_remove(GST_BIN(pipeline.get()), sink);
    check_frame({2});
  }
}

TEST(test_unnamed_pad_gets_lowest_free_index) {
  const Ref pyramid(
      GST_ELEMENT(gst_object_ref_sink(gst_element_factory_make("clpyramid", nullptr))));
  const auto request_pad = [&](const char* name) -> std::string {
    const Ref pad(gst_element_request_pad_simple(pyramid.get(), name));
    return pad ? GST_PAD_NAME(pad.get()) : "";
  };
  CHECK(request_pad("src_1") == "src_1");
  CHECK(request_pad("src_%u") == "src_0");
  CHECK(request_pad("src_%u") == "src_2");
  CHECK(request_pad("src_15").empty());
}

TEST(test_size_of_one_pad_propagates_upstream) {
  const Pipeline pipeline(
      "videotestsrc ! clpyramid name=pyramid" + describe_branch(0) +
      describe_branch(2, "queue ! video/x-raw,width=20,height=10,format=GRAY8"));
  pipeline.play();
  CHECK_EQUAL((pull_level(pipeline, 0).info.width + 3) / 4, 20);
}

TEST(test_no_linked_pad_returns_not_linked_unless_allowed) {
  for (const bool has_pad : {false, true}) {
    for (const bool is_allowed : {false, true}) {
      note_context(format_string("has_pad %d, allow-not-linked %d", has_pad, is_allowed));
      const Ref pyramid(
          GST_ELEMENT(gst_object_ref_sink(gst_element_factory_make("clpyramid", nullptr))));
      if (is_allowed) g_object_set(pyramid.get(), "allow-not-linked", TRUE, nullptr);
      const Ref pad(has_pad ? gst_element_request_pad_simple(pyramid.get(), "src_1") : nullptr);
      GstHarness* harness = gst_harness_new_with_element(pyramid.get(), "sink", nullptr);
      gst_harness_play(harness);
      const Picture input(GST_VIDEO_FORMAT_RGBA, {40, 30});
      gst_harness_set_src_caps_str(harness, input.caps().c_str());
      CHECK_EQUAL(gst_harness_push(harness, to_buffer(input).release()),
                  is_allowed ? GST_FLOW_OK : GST_FLOW_NOT_LINKED);
      gst_element_set_state(pyramid.get(), GST_STATE_NULL);
      gst_harness_teardown(harness);
    }
  }
}

TEST(test_empty_stream_sends_eos_on_every_pad) {
  CHECK(Pipeline("videotestsrc num-buffers=0 ! clpyramid name=p p.src_0 ! queue ! fakesink p.src_1 "
                 "! queue ! fakesink")
            .run()
            .empty());
}

}  // namespace
}  // namespace gstcl::test
