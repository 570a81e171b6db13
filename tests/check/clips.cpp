// Real clips, between real decoders and encoders.
#include <gst/app/app.h>

#include <algorithm>
#include <cmath>

#include "tests/check/check.hpp"
#include "tests/reference/color.hpp"
#include "tests/reference/light.hpp"
#include "tests/support/pipeline.hpp"
#include "tests/support/process.hpp"

namespace gstcl::test {
namespace {

using Rgb = std::array<double, 3>;

Picture decode_first_frame(const std::string& path, const std::string& elements) {
  const Pipeline pipeline("filesrc name=file ! decodebin ! " + elements +
                          " ! appsink name=sink sync=false max-buffers=1");
  g_object_set(pipeline.element("file"), "location", path.c_str(), nullptr);
  pipeline.play();
  return read_picture(pipeline.pull("sink"));
}

// Samples a grid of kGridSize by kGridSize points.
Rgb get_mean_color(const Picture& picture) {
  constexpr int kGridSize = 60;
  const Expected rgb = decode_to_rgb(picture);
  Rgb mean{};
  for (int i = 0; i < kGridSize * kGridSize; ++i) {
    const int x = (2 * (i % kGridSize) + 1) * picture.info.width / (2 * kGridSize);
    const int y = (2 * (i / kGridSize) + 1) * picture.info.height / (2 * kGridSize);
    for (int c = 0; c < 3; ++c)
      mean.at(c) += std::clamp(rgb.sample(c, x, y), 0.0, 255.0) / (kGridSize * kGridSize);
  }
  return mean;
}

TEST(test_real_clips_need_no_converter) {
  const TemporaryDirectory directory;
  const std::string chain =
      "clbilateral ! cllut location=" + directory.write("invert.cube", format_cube(invert, 2)) +
      " ! clfedresize height=480 ! x265enc speed-preset=ultrafast tune=zerolatency log-level=none "
      "! avdec_h265";
  for (const char* name : {"book.mkv", "cockatoo.mp4", "realshort.mp4",
                           "hdr10-video-with-sdr-container.mp4", "hlg10-color-test.mp4"}) {
    const auto path = find_shared_file(std::string("clips/") + name);
    if (!path) return;
    note_context(name);
    Picture input = decode_first_frame(*path, "video/x-raw");
    // It is tagged 1:0:0:0, whose range GStreamer's parser drops.
    if (g_str_equal(name, "book.mkv")) input.info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
    const Picture output = decode_first_frame(*path, chain);
    CHECK_EQUAL(output.format(), input.format());
    CHECK_EQUAL(output.info.height, 480);
    CHECK(gst_video_colorimetry_is_equal(&output.info.colorimetry, &input.info.colorimetry));
    CHECK(std::abs(get_display_aspect(output.info) / get_display_aspect(input.info) - 1) < 0.005);
    const Rgb input_mean = get_mean_color(input);
    const Rgb output_mean = get_mean_color(output);
    for (size_t c = 0; c < 3; ++c) CHECK(std::abs(input_mean.at(c) + output_mean.at(c) - 255) < 2);
  }
}

Picture play_first_frame(const std::string& path, const char* properties) {
  const Pipeline player(
      format_string("playbin flags=video audio-sink=fakesink video-sink=\"appsink name=sink "
                    "sync=false max-buffers=1\" %s",
                    properties));
  g_autofree char* uri = gst_filename_to_uri(path.c_str(), nullptr);
  g_object_set(player.get(), "uri", uri, nullptr);
  g_autoptr(GstElement) sink = nullptr;
  g_object_get(player.get(), "video-sink", &sink, nullptr);
  player.play();
  return read_picture(Ref(gst_app_sink_pull_sample(GST_APP_SINK(sink))));
}

TEST(test_playbin_tone_maps_only_hdr) {
  for (const auto& [name, peak] : {std::pair{"realshort.mp4", 0},
                                   {"hdr10-video-with-sdr-container.mp4", 1000},
                                   {"hlg10-color-test.mp4", 1000}}) {
    const auto path = find_shared_file(std::string("clips/") + name);
    if (!path) return;
    note_context(name);
    const Picture input = play_first_frame(*path, "");
    const Picture output = play_first_frame(*path, "video-filter=cltonemap");
    CHECK(gst_video_colorimetry_is_equal(&output.info.colorimetry, &input.info.colorimetry) ==
          (peak == 0));
    CHECK_PICTURE(output,
                  peak == 0 ? unchanged(input)
                            : convert_light(input, output.info, {.source_peak = 1.0 * peak}),
                  97);
  }
}

}  // namespace
}  // namespace gstcl::test
