// Caps, and buffers that do not match them.
#include <tuple>

#include "tests/check/check.hpp"
#include "tests/support/pipeline.hpp"

namespace gstcl::test {
namespace {

TEST(test_default_caps_are_rgba_in_system_memory) {
  for (const ElementTestCase& test_case : each_test_case()) {
    const Pipeline pipeline(
        format_string("videotestsrc num-buffers=1 ! %s ! appsink name=sink", test_case.factory));
    pipeline.play();
    const Ref expected(gst_caps_from_string("video/x-raw,format=RGBA"));
    CHECK(gst_caps_is_subset(gst_sample_get_caps(pipeline.pull("sink").get()), expected.get()));
  }
}

TEST(test_downstream_size_propagates_to_source) {
  const Pipeline pipeline(
      "videotestsrc num-buffers=1 ! clpyrdown name=scaler levels=2 ! "
      "video/x-raw,width=200,height=100 ! appsink name=sink");
  pipeline.play();
  const Picture output = read_picture(pipeline.pull("sink"));
  CHECK(output.info.width == 200 && output.info.height == 100);
  const Ref sink_pad(gst_element_get_static_pad(pipeline.element("scaler"), "sink"));
  GstVideoInfo input;
  CHECK(gst_video_info_from_caps(&input, Ref(gst_pad_get_current_caps(sink_pad.get())).get()));
  CHECK_EQUAL((input.width + 3) / 4, 200);
  CHECK_EQUAL((input.height + 3) / 4, 100);
}

TEST(test_scaler_before_clpyrup_keeps_default_size) {
  const Picture output =
      ElementHarness("clfedresize ! clpyrup").filter(Picture(GST_VIDEO_FORMAT_GRAY8, {2, 8}));
  CHECK(output.info.width == 2 && output.info.height == 8);
}

TEST(test_unsupported_caps_warn_with_cause_and_remedy) {
  for (const ElementTestCase& test_case : each_test_case()) {
    for (const auto& [caps, cause, remedy] :
         {std::tuple{"format=RGB16,width=8,height=8", "RGB16", "videoconvert"},
          {"format=GRAY8,width=16385,height=1", "16385x1", "videoscale"},
          {"format=RGBA,width=8,height=8,multiview-mode=separated,views=2",
           "multiview-mode=separated", "glviewconvert"}}) {
      ElementHarness harness(test_case.description());
      harness.send_caps(format_string("video/x-raw,framerate=30/1,%s", caps));
      CHECK_EQUAL(harness.push(Ref(gst_buffer_new_allocate(nullptr, 20'000, nullptr))),
                  GST_FLOW_NOT_NEGOTIATED);
      const std::string warning = harness.message(GST_MESSAGE_WARNING);
      CHECK_MENTIONS(warning, cause);
      CHECK_MENTIONS(warning, remedy);
    }
  }
}

// A decoder or a file has one format, and does not ask which formats downstream supports.
TEST(test_warning_suggests_clconvert_for_its_formats) {
  for (const char* element : {"clbilateral", "clpyramid name=p p.src_1"}) {
    note_context(element);
    const Pipeline pipeline(format_string("appsrc name=source ! %s ! fakesink", element));
    pipeline.play();
    pipeline.push("source", Picture(GST_VIDEO_FORMAT_YUY2, {8, 8}));
    const std::string first_message = pop_message(
        GST_ELEMENT_BUS(pipeline.get()),
        static_cast<GstMessageType>(GST_MESSAGE_WARNING | GST_MESSAGE_ERROR), GST_CLOCK_TIME_NONE);
    CHECK_MENTIONS(first_message, "YUY2");
    CHECK_MENTIONS(first_message, "clconvert");
  }
}

TEST(test_separated_views_are_refused_in_gl_memory) {
  const std::string caps =
      "video/x-raw(memory:GLMemory),format=RGBA,width=8,height=8,framerate=30/1,"
      "texture-target=2D,views=2,multiview-mode=";
  for (const ElementTestCase& test_case : each_test_case()) {
    const ElementHarness harness(test_case.description());
    for (const auto& [mode, is_supported] :
         {std::pair{"separated", false}, {"side-by-side", true}}) {
      const Ref offered(gst_caps_from_string((caps + mode).c_str()));
      GstPad* upstream = harness.harness()->srcpad;
      CHECK_EQUAL(gst_pad_peer_query_accept_caps(upstream, offered.get()), is_supported);
      CHECK_EQUAL(gst_caps_is_empty(Ref(gst_pad_peer_query_caps(upstream, offered.get())).get()),
                  !is_supported);
    }
  }
}

TEST(test_y41b_is_only_in_sink_templates) {
  const Ref y41b(gst_caps_from_string("video/x-raw(ANY),format=Y41B"));
  for (const char* factory_name : {"clconvert", "cllut"}) {
    note_context(factory_name);
    const ElementHarness harness(factory_name);
    for (const auto& [pad_name, is_supported] : {std::pair{"sink", true}, {"src", false}}) {
      const Ref pad(gst_element_get_static_pad(harness.element(), pad_name));
      for (const Ref<GstCaps>& caps : {Ref(gst_pad_get_pad_template_caps(pad.get())),
                                       Ref(gst_pad_query_caps(pad.get(), nullptr))})
        CHECK_EQUAL(gst_caps_can_intersect(caps.get(), y41b.get()), is_supported);
    }
  }
}

// Untagged video above 576 lines is BT.709 with MPEG-2 chroma siting.
TEST(test_downstream_caps_cannot_relabel_untagged_input) {
  const Picture input(GST_VIDEO_FORMAT_I420, {16, 720});
  for (const char* element :
       {"clbilateral sigma-color=0", "clpyrdown", "clpyramid name=p p.src_1"}) {
    for (const auto& [field, expected_flow] : {std::pair{"colorimetry=bt709", GST_FLOW_OK},
                                               {"colorimetry=bt601", GST_FLOW_NOT_NEGOTIATED},
                                               {"colorimetry=bt2100-pq", GST_FLOW_NOT_NEGOTIATED},
                                               {"chroma-site=mpeg2", GST_FLOW_OK},
                                               {"chroma-site=jpeg", GST_FLOW_NOT_NEGOTIATED}}) {
      note_context(format_string("%s to %s", element, field));
      ElementHarness harness(format_string("%s ! capsfilter caps=video/x-raw,%s", element, field));
      harness.send_caps("video/x-raw,format=I420,width=16,height=720,framerate=30/1");
      CHECK_EQUAL(harness.push(to_buffer(input)), expected_flow);
      if (expected_flow == GST_FLOW_OK) continue;
      CHECK_MENTIONS(
          harness.message(static_cast<GstMessageType>(GST_MESSAGE_WARNING | GST_MESSAGE_ERROR)),
          "colorimetry");
    }
  }
}

// Runs one frame through 16 copies of `pair`. Returns how many caps queries reach the sink.
int count_caps_queries(const char* pair) {
  std::string description =
      "videotestsrc num-buffers=1 ! video/x-raw,format=RGBA,width=64,height=48";
  for (int i = 0; i < 16; ++i) description += format_string(" ! %s", pair);
  int query_count = 0;
  const auto count_query = [](GstPad*, GstPadProbeInfo* probe, gpointer count) {
    if (gst_pad_probe_info_get_query(probe)->type == GST_QUERY_CAPS)
      g_atomic_int_inc(static_cast<int*>(count));
    return GST_PAD_PROBE_OK;
  };
  const Pipeline pipeline(description + " ! fakesink name=sink");
  gst_pad_add_probe(
      Ref(gst_element_get_static_pad(pipeline.element("sink"), "sink")).get(),
      static_cast<GstPadProbeType>(GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM | GST_PAD_PROBE_TYPE_PUSH),
      count_query, &query_count, nullptr);
  CHECK_NO_ERROR(pipeline.run());
  return g_atomic_int_get(&query_count);
}

TEST(test_long_chain_needs_few_caps_queries) {
  const int query_count = count_caps_queries("clpyrdown ! clpyrup");
  const int videoscale_count = count_caps_queries("videoscale ! videoscale");
  CHECK_THAT(query_count > 0 && query_count <= 2 * videoscale_count,
             format_string("%d queries, and %d with videoscale", query_count, videoscale_count));
}

TEST(test_undersized_buffer_is_an_error) {
  const Picture input(GST_VIDEO_FORMAT_RGBA, {40, 30});
  for (const ElementTestCase& test_case : each_test_case()) {
    for (const Packing packing : {Packing{}, Packing{.row_padding = 16}}) {
      ElementHarness harness(test_case.description());
      harness.send_caps(input.caps());
      const Ref buffer = to_buffer(input, packing);
      gst_buffer_set_size(buffer.get(), 40 * 30 * 4 - 1);
      CHECK_EQUAL(harness.push(buffer), GST_FLOW_ERROR);
      CHECK_MENTIONS(harness.message(), "4799 bytes is too small for a 40x30 RGBA frame");
    }
  }
}

TEST(test_video_meta_that_contradicts_caps_is_an_error) {
  const Picture input(GST_VIDEO_FORMAT_RGBA, {40, 30});
  const std::vector<std::pair<void (*)(GstVideoMeta&), const char*>> faults{
      {[](GstVideoMeta& meta) { meta.stride[0] = 100; }, "stride of 100"},
      {[](GstVideoMeta& meta) { meta.stride[0] = G_MININT; }, "too small"},
      {[](GstVideoMeta& meta) { meta.offset[0] = G_MAXSIZE; }, "too small"},
      {[](GstVideoMeta& meta) { meta.height = 29; }, "does not fit"},
      {[](GstVideoMeta& meta) { meta.format = GST_VIDEO_FORMAT_BGRA; }, "holds BGRA"}};
  for (const auto& [corrupt_meta, cause] : faults) {
    ElementHarness harness("clpyrdown");
    harness.send_caps(input.caps());
    const Ref buffer = to_buffer(input, {.offset = 4});
    corrupt_meta(*gst_buffer_get_video_meta(buffer.get()));
    CHECK_EQUAL(harness.push(buffer), GST_FLOW_ERROR);
    CHECK_MENTIONS(harness.message(), cause);
  }
}

TEST(test_real_clip_runs_through_four_filters) {
  const auto clip = find_shared_file("photos/bottle-detection.mp4");
  if (!clip) return;
  const Pipeline pipeline(
      "filesrc name=file ! decodebin ! videoconvert ! clbilateral ! cllut preset=sepia ! clpyrdown "
      "! clfedresize name=last ! fakesink");
  g_object_set(pipeline.element("file"), "location", clip->c_str(), nullptr);
  CHECK(pipeline.run().empty());
  CHECK_EQUAL(get_statistic(pipeline.element("last"), "frames"), 1189);
}

}  // namespace
}  // namespace gstcl::test
