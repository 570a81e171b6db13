// Events, renegotiation and changes of state, through every element.
#include <gst/app/app.h>

#include <algorithm>
#include <thread>

#include "tests/check/check.hpp"
#include "tests/reference/spatial.hpp"
#include "tests/support/pipeline.hpp"

namespace gstcl::test {
namespace {

const std::string kBallSource =
    "videotestsrc pattern=ball ! video/x-raw,format=RGBA,width=64,height=48,framerate=10/1";
const std::string kSink = " ! queue ! appsink name=sink sync=false max-buffers=3";
constexpr GstClockTime kFrameDuration = GST_SECOND / 10;

std::string describe_ball_pipeline(const ElementTestCase& test_case) {
  return kBallSource + " ! " + test_case.description() + kSink;
}

std::vector<Picture> make_ball_frames(int count) {
  const Pipeline pipeline(kBallSource + kSink);
  pipeline.play();
  std::vector<Picture> frames;
  std::generate_n(std::back_inserter(frames), count,
                  [&] { return read_picture(pipeline.pull("sink")); });
  return frames;
}

GstClockTime get_pts(const Ref<GstSample>& sample) {
  return gst_sample_get_buffer(sample.get())->pts;
}

void wait_for_state_change(const Pipeline& pipeline) {
  CHECK(gst_element_get_state(pipeline.get(), nullptr, nullptr, GST_CLOCK_TIME_NONE) !=
        GST_STATE_CHANGE_FAILURE);
}

TEST(test_caps_change_with_frames_in_flight) {
  Random random(1);
  const std::vector inputs{scene(GST_VIDEO_FORMAT_RGBA, {640, 480}, random),
                           scene(GST_VIDEO_FORMAT_RGBA, {1280, 720}, random),
                           scene(GST_VIDEO_FORMAT_NV12, {321, 241}, random)};
  for (const ElementTestCase& test_case : each_test_case()) {
    const Pipeline pipeline("appsrc name=source max-bytes=0 ! " + test_case.description() + kSink);
    pipeline.play();
    // appsrc takes caps in order with its buffers.
    for (int i = 0; i < 6; ++i) pipeline.push("source", inputs[i / 2]);
    gst_app_src_end_of_stream(GST_APP_SRC(pipeline.element("source")));
    for (int i = 0; i < 6; ++i)
      CHECK_PICTURE(read_picture(pipeline.pull("sink")), test_case.expected(inputs[i / 2]), 97);
    CHECK(!pipeline.pull("sink"));
  }
}

TEST(test_downstream_renegotiates_size_format_and_memory) {
  for (const ElementTestCase& test_case : each_test_case()) {
    const Pipeline pipeline("videotestsrc pattern=ball ! tee name=t ! " + test_case.description() +
                            " ! capsfilter name=filter caps-change-mode=delayed caps=video/x-raw" +
                            kSink + " t. ! queue ! appsink name=input sync=false");
    pipeline.play();
    GstClockTime time = 0;
    const char* format = g_str_equal(test_case.factory, "clconvert") ? "BGRA" : "GRAY8";
    for (const std::string& caps :
         {format_string("video/x-raw(%s)", kOnDevice),
          format_string("video/x-raw,format=%s", format),
          format_string("video/x-raw(%s),width=160,height=120", kOnDevice)}) {
      const Ref requested_caps(gst_caps_from_string(caps.c_str()));
      g_object_set(pipeline.element("filter"), "caps", requested_caps.get(), nullptr);
      for (bool is_negotiated = false; !is_negotiated;) {
        const Ref output = pipeline.pull("sink");
        const Ref input = pipeline.pull("input");
        CHECK(get_pts(output) == get_pts(input) && get_pts(output) >= time);
        time = get_pts(output) + 1;
        const Picture picture = read_picture(output);
        // It converts the frames that upstream has produced before it renegotiates.
        if (test_case.converts() && !g_str_equal(test_case.factory, "clconvert") &&
            picture.format() != read_picture(input).format())
          continue;
        is_negotiated = gst_caps_is_subset(gst_sample_get_caps(output.get()), requested_caps.get());
        // The scale suite checks its pixels at other sizes.
        if (g_str_equal(test_case.factory, "clscale") &&
            picture.info.width != read_picture(input).info.width)
          continue;
        // clfedresize scales to the requested size instead of renegotiating upstream.
        const bool scales = g_str_equal(test_case.factory, "clfedresize");
        CHECK_PICTURE(picture,
                      scales ? fed_resize(read_picture(input), picture.size())
                             : test_case.expected(read_picture(input)),
                      13);
      }
    }
  }
}

TEST(test_seek_outputs_frames_of_segment) {
  const std::vector<Picture> frames = make_ball_frames(40);
  Random random(2);
  for (const ElementTestCase& test_case : each_test_case()) {
    const Pipeline pipeline(describe_ball_pipeline(test_case));
    pipeline.play();
    for (int seek = 0; seek < 8; ++seek) {
      wait_for_state_change(pipeline);
      const int first = random.between(0, 35);
      const auto flags = static_cast<GstSeekFlags>(GST_SEEK_FLAG_FLUSH | GST_SEEK_FLAG_ACCURATE);
      CHECK(gst_element_seek(pipeline.get(), 1, GST_FORMAT_TIME, flags, GST_SEEK_TYPE_SET,
                             first * kFrameDuration, GST_SEEK_TYPE_SET,
                             (first + 4) * kFrameDuration - 1));
      const int count = random.between(0, 4);
      for (int i = first; i < first + count; ++i) {
        const Ref sample = pipeline.pull("sink");
        CHECK_EQUAL(get_pts(sample), i * kFrameDuration);
        CHECK_PICTURE(read_picture(sample), test_case.expected(frames[i]));
      }
      if (count == 4) CHECK(!pipeline.pull("sink"));
    }
  }
}

TEST(test_gaps_are_forwarded_and_flush_clears_eos) {
  Random random(3);
  const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {40, 30}, random);
  for (const ElementTestCase& test_case : each_test_case()) {
    ElementHarness harness(test_case.description());
    harness.send_caps(input.caps());
    CHECK(gst_harness_push_event(harness.harness(), gst_event_new_gap(0, 1)));
    CHECK(harness.downstream_event(GST_EVENT_GAP));
    const Ref empty_gap(gst_buffer_new());
    GST_BUFFER_FLAG_SET(empty_gap.get(), GST_BUFFER_FLAG_GAP);
    CHECK_EQUAL(harness.push(empty_gap), GST_FLOW_OK);
    CHECK(GST_BUFFER_FLAG_IS_SET(harness.pull().get(), GST_BUFFER_FLAG_GAP));
    CHECK_EQUAL(harness.push(to_buffer(input)), GST_FLOW_OK);
    CHECK(gst_harness_push_event(harness.harness(), gst_event_new_eos()));
    CHECK(harness.downstream_event(GST_EVENT_EOS));
    CHECK_PICTURE(harness.pull_picture(), test_case.expected(input));
    harness.flush();
    CHECK_PICTURE(harness.filter(input), test_case.expected(input));
  }
}

TEST(test_qos_is_forwarded_and_drops_only_late_frames) {
  const Picture input(GST_VIDEO_FORMAT_RGBA, {40, 30});
  for (const ElementTestCase& test_case : each_test_case()) {
    ElementHarness harness(test_case.description());
    harness.filter(input);
    gst_harness_push_upstream_event(
        harness.harness(), gst_event_new_qos(GST_QOS_TYPE_UNDERFLOW, 2, GST_SECOND, GST_SECOND));
    CHECK(harness.upstream_event(GST_EVENT_QOS));
    for (const GstClockTime time : {11 * kFrameDuration, 90 * kFrameDuration}) {
      const Ref buffer = to_buffer(input);
      buffer->pts = time;
      CHECK_EQUAL(harness.push(buffer), GST_FLOW_OK);
    }
    // clpyramid drops no frames, since QoS of one branch does not apply to the others.
    if (g_str_equal(test_case.factory, "clpyramid"))
      CHECK_EQUAL(harness.pull()->pts, GST_SECOND + kFrameDuration);
    CHECK_EQUAL(harness.pull()->pts, 9 * GST_SECOND);
  }
}

TEST(test_element_insertion_and_removal_while_playing) {
  const std::vector<Picture> frames = make_ball_frames(12);
  for (const ElementTestCase& test_case : each_test_case()) {
    const Pipeline pipeline(
        "appsrc name=source ! clfedresize name=before width=64 height=48 ! queue name=after ! "
        "appsink name=sink sync=false");
    pipeline.play();
    GstElement* before = pipeline.element("before");
    GstElement* after = pipeline.element("after");
    // A frame can reach the sink before the push that sent it has returned.
    const auto wait_until_idle = [pad = Ref(gst_element_get_static_pad(before, "sink"))] {
      GST_PAD_STREAM_LOCK(pad.get());
      GST_PAD_STREAM_UNLOCK(pad.get());
    };
    for (size_t i = 0; i < frames.size();) {
      for (const size_t end = i + 2; i < end; ++i) {
        pipeline.push("source", frames[i]);
        CHECK_PICTURE(read_picture(pipeline.pull("sink")), unchanged(frames[i]));
      }
      GstElement* added =
          gst_parse_bin_from_description(test_case.description().c_str(), TRUE, nullptr);
      wait_until_idle();
      gst_element_unlink(before, after);
      gst_bin_add(GST_BIN(pipeline.get()), added);
      CHECK(gst_element_link_many(before, added, after, nullptr) &&
            gst_element_sync_state_with_parent(added));
      for (const size_t end = i + 2; i < end; ++i) {
        pipeline.push("source", frames[i]);
        CHECK_PICTURE(read_picture(pipeline.pull("sink")), test_case.expected(frames[i]));
      }
      wait_until_idle();
      gst_element_set_state(added, GST_STATE_NULL);
      gst_bin_remove(GST_BIN(pipeline.get()), added);
      CHECK(gst_element_link(before, after));
    }
  }
}

TEST(test_state_changes_at_random_times) {
  const Picture first = make_ball_frames(1)[0];
  Random random(4);
  for (const ElementTestCase& test_case : each_test_case()) {
    const Pipeline pipeline(describe_ball_pipeline(test_case));
    for (int i = 0; i < (is_long_run() ? 2000 : 24); ++i) {
      gst_element_set_state(pipeline.get(), static_cast<GstState>(random.between(
                                                int{GST_STATE_NULL}, int{GST_STATE_PLAYING})));
      g_usleep(random.between(0, 1) * random.between(0, 3000));
      // A capsfilter that is shut down just as the segment arrives makes the source report an
      // error.
      const Ref error(gst_bus_pop_filtered(GST_ELEMENT_BUS(pipeline.get()), GST_MESSAGE_ERROR));
      if (error && error->src == GST_OBJECT(pipeline.element("subject")))
        CHECK_NO_ERROR(get_message_text(error.get()));
    }
    gst_element_set_state(pipeline.get(), GST_STATE_NULL);
    pipeline.play();
    CHECK_PICTURE(read_picture(pipeline.pull("sink")), test_case.expected(first));
  }
}

TEST(test_input_is_unmodified_and_output_outlives_pipeline) {
  const std::vector<Picture> frames = make_ball_frames(6);
  for (const char* mode : kHostMemoryModes) {
    const Environment host_memory("GST_CL_HOST_MEMORY", mode);
    for (const ElementTestCase& test_case : each_test_case()) {
      std::vector<std::pair<Ref<GstSample>, Ref<GstSample>>> held;
      {
        const Pipeline pipeline(format_string(
            "%s ! tee name=t ! %s ! video/x-raw(%s) %s t. ! queue ! appsink name=other sync=false",
            kBallSource.c_str(), test_case.description().c_str(), kOnDevice, kSink.c_str()));
        pipeline.play();
        while (held.size() < frames.size())
          held.emplace_back(pipeline.pull("sink"), pipeline.pull("other"));
      }
      for (size_t i = 0; i < frames.size(); ++i) {
        CHECK_PICTURE(read_picture(held[i].first), test_case.expected(frames[i]));
        CHECK(read_picture(held[i].second) == frames[i]);
      }
    }
  }
}

TEST(test_released_input_buffer_can_be_reused) {
  Random random(5);
  const std::array inputs{noise(GST_VIDEO_FORMAT_RGBA, {200, 120}, random),
                          noise(GST_VIDEO_FORMAT_RGBA, {200, 120}, random),
                          noise(GST_VIDEO_FORMAT_RGBA, {200, 120}, random)};
  for (const char* mode : kHostMemoryModes) {
    const Environment host_memory("GST_CL_HOST_MEMORY", mode);
    for (const ElementTestCase& test_case : each_test_case()) {
      ElementHarness harness(test_case.description());
      harness.accept(format_string("video/x-raw(%s)", kOnDevice));
      const std::array outputs{harness.filter(inputs[0]), harness.filter(inputs[1]),
                               harness.filter(inputs[2])};
      const Ref reused = to_buffer(inputs[0]);
      for (size_t i = 0; i < 20; ++i) {
        while (!gst_buffer_is_writable(reused.get())) g_thread_yield();
        write_into(reused.get(), inputs.at(i % 3));
        CHECK_EQUAL(harness.push(i < 10 ? reused : harness.pooled(inputs.at(i % 3))), GST_FLOW_OK);
      }
      for (size_t i = 0; i < 20; ++i) CHECK(harness.pull_picture() == outputs.at(i % 3));
    }
  }
}

TEST(test_settings_change_from_another_thread_is_atomic) {
  Random random(6);
  const Picture input = scene(GST_VIDEO_FORMAT_RGBA, {40, 30}, random);
  for (const ElementTestCase& test_case : each_test_case()) {
    if (!test_case.property) continue;
    const Pipeline pipeline("appsrc name=source ! " + test_case.description() + kSink);
    pipeline.play();
    GstElement* element = pipeline.element("subject");
    const std::jthread setter_thread([&](const std::stop_token& stop) {
      for (size_t i = 0; !stop.stop_requested(); ++i) {
        gst_util_set_object_arg(G_OBJECT(element), test_case.property,
                                test_case.settings[i % test_case.settings.size()].value);
        get_statistic(element, "frames");
        g_usleep(50);
      }
    });
    for (int i = 0; i < 60; ++i) {
      pipeline.push("source", input);
      const Picture output = read_picture(pipeline.pull("sink"));
      CHECK(std::ranges::any_of(test_case.settings, [&](const auto& setting) {
        return !find_mismatch(output, setting.expected(input));
      }));
    }
  }
}

}  // namespace
}  // namespace gstcl::test
