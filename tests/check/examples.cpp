// The example programs, run as users run them. The preview needs an X display.
#include <gio/gio.h>

#include "tests/check/check.hpp"
#include "tests/reference/color.hpp"
#include "tests/support/pipeline.hpp"
#include "tests/support/process.hpp"

namespace gstcl::test {
namespace {

std::string get_example_path(const char* example) {
  return format_string("%s/%s/%s", g_getenv("CLFILTERS_EXAMPLES"), example, example);
}

TEST(test_demo_writes_a_video_and_a_picture) {
  const TemporaryDirectory directory;
  std::filesystem::current_path(directory.path());
  const Outcome outcome = run_command(get_example_path("demo"));
  CHECK_MENTIONS(outcome.output, "100%  150 frames");
  CHECK_MENTIONS(outcome.output, "frames a second");
  for (const char* file : {"before-after.png", "before-after.webm"}) {
    const Pipeline reader(
        format_string("filesrc location=demo-output/%s ! decodebin ! appsink name=sink", file));
    reader.play();
    CHECK_EQUAL(read_picture(reader.pull("sink")).info.width, 2 * 640);
  }
}

TEST(test_application_runs_its_own_kernel_without_a_download) {
  const Environment host_memory("GST_CL_HOST_MEMORY", "copy");
  const Outcome outcome = run_command(get_example_path("own-context"));
  CHECK(outcome.succeeded);
  // videotestsrc makes 0x40 into 71 of limited range.
  CHECK_MENTIONS(outcome.output, "mean level 184.0\n0 downloads");
}

TEST(test_python_program_filters_its_frames) {
  const Outcome outcome =
      run_command(format_string("%s/examples/python/denoise.py", g_getenv("CLFILTERS_SOURCE")));
  CHECK_MENTIONS(
      outcome.output,
      "level 64, noise 12 -> level 64, noise 2\nlevel 64, noise 12 -> level 114, noise 2");
}

TEST(test_python_program_shares_a_context_and_reads_keypoints) {
  const Outcome outcome =
      run_command(format_string("%s/examples/python/keypoints.py", g_getenv("CLFILTERS_SOURCE")));
  CHECK_MENTIONS(outcome.output, "(160, 120); shared context: True\n");
  CHECK_MENTIONS(outcome.output, "(80, 60); shared context: True\n");
}

void save_png(const Picture& picture, const std::string& name) {
  const Pipeline writer("appsrc name=source ! pngenc snapshot=true ! filesink location=" + name);
  writer.play();
  writer.push("source", picture);
  CHECK(writer.run().empty());
}

TEST(test_find_picture_locates_the_picture) {
  const TemporaryDirectory directory;
  std::filesystem::current_path(directory.path());
  Random random(1);
  const Picture still = spots(GST_VIDEO_FORMAT_GRAY8, {240, 200}, random);
  const Picture other = spots(GST_VIDEO_FORMAT_GRAY8, {480, 360}, random);
  save_png(still, "still.png");
  const Pipeline writer(
      "appsrc name=source format=time ! jpegenc quality=95 ! avimux ! filesink location=video.avi");
  writer.play();
  writer.push("source", other);
  // Rotated by 90 degrees, with its first corner at (299, 50).
  writer.push("source", Picture(other).fill([&](int, int x, int y) {
    const bool is_inside = x >= 100 && x < 300 && y >= 50 && y < 290;
    return is_inside ? still.components[0].at(y - 50, 299 - x) : other.components[0].at(x, y);
  }));
  gst_element_send_event(writer.get(), gst_event_new_eos());
  CHECK(writer.run().empty());
  CHECK_MENTIONS(
      run_command(get_example_path("find-picture") + " still.png video.avi out.webm").output,
      "frame 2: (299, 50) (299, 289) (100, 289) (100, 50)\nFound in 1 of 2 frames");
  const Pipeline reader(
      "filesrc location=out.webm ! decodebin ! videoconvert ! video/x-raw,format=RGBA ! appsink "
      "name=sink");
  reader.play();
  reader.pull("sink");
  const Picture outlined = read_picture(reader.pull("sink"));
  CHECK(outlined.components[1].at(200, 50) > outlined.components[0].at(200, 50) + 100);
  CHECK_MENTIONS(run_command(get_example_path("find-picture") + " absent.png video.avi").output,
                 "absent.png: ");
}

TEST(test_every_element_negotiates_rgba_with_glimagesink) {
  for (const ElementTestCase& test_case : each_test_case()) {
    const Pipeline pipeline(format_string(
        "videotestsrc num-buffers=3 ! %s name=subject ! glimagesink", test_case.factory));
    CHECK_NO_ERROR(pipeline.run());
    const Ref pad(gst_element_get_static_pad(pipeline.element("subject"), "sink"));
    CHECK(gst_video_format_from_string(gst_structure_get_string(
              gst_caps_get_structure(Ref(gst_pad_get_current_caps(pad.get())).get(), 0),
              "format")) == GST_VIDEO_FORMAT_RGBA);
  }
}

TEST(test_four_levels_of_1080p_with_ximagesink) {
  CHECK_NO_ERROR(Pipeline("videotestsrc num-buffers=3 ! video/x-raw,width=1920,height=1080 ! "
                          "clpyrdown levels=4 ! videoconvert ! ximagesink")
                     .run());
}

// Red, green and blue of the test pattern's yellow bar on the left and its red bar on the right.
using Bars = std::array<std::array<int, 3>, 2>;

void wait_until_on_screen(const Bars& expected) {
  Bars actual{};
  const auto matches = [&] {
    const Pipeline camera(
        "ximagesrc num-buffers=1 ! videoconvert ! video/x-raw,format=RGBA ! appsink name=sink");
    camera.play();
    const Picture screen = read_picture(camera.pull("sink"));
    bool is_close = true;
    for (size_t i = 0; i < 6; ++i) {
      actual.at(i / 3).at(i % 3) = screen.components[i % 3].at(i < 3 ? 137 : 503, 200);
      is_close =
          is_close && std::abs(actual.at(i / 3).at(i % 3) - expected.at(i / 3).at(i % 3)) < 30;
    }
    return is_close;
  };
  for (int attempt = 0; attempt < 500; ++attempt) {
    if (matches()) return;
    g_usleep(G_USEC_PER_SEC / 5);
  }
  fail_if(true, "the screen shows %d,%d,%d and %d,%d,%d", actual[0][0], actual[0][1], actual[0][2],
          actual[1][0], actual[1][1], actual[1][2]);
}

TEST(test_preview_handles_keys) {
  constexpr std::array kYellow{255, 255, 0};
  constexpr std::array kSepiaYellow{255, 255, 206};
  constexpr std::array kSepiaRed{100, 89, 69};
  const auto press = [](const std::string& keys) {
    CHECK(run_command("xdotool mousemove 300 300 key " + keys).succeeded);
  };
  for (const char* format : {"--format=yuy2", "--format=mjpeg"}) {
    const Ref preview(g_subprocess_new(G_SUBPROCESS_FLAGS_NONE, nullptr,
                                       get_example_path("camera-preview").c_str(), "--source=test",
                                       "--width=640", format, nullptr));
    wait_until_on_screen({kYellow, {255, 0, 0}});
    CHECK(run_command("timeout 20 xdotool search --sync --name 'camera preview'").succeeded);
    press("l");
    wait_until_on_screen({kYellow, kSepiaRed});
    press("s");
    wait_until_on_screen({kSepiaYellow, kSepiaRed});
    press("l");
    wait_until_on_screen({{{255, 255, 0}, {213, 10, 26}}});
    press("minus minus minus minus minus minus minus minus minus minus");
    wait_until_on_screen({kYellow, {255, 0, 0}});
    press("q");
    CHECK(g_subprocess_wait_check(preview.get(), nullptr, nullptr));
  }
}

TEST(test_preview_reports_missing_camera) {
  const Outcome outcome =
      run_command(get_example_path("camera-preview") + " --camera=/dev/video-none");
  CHECK(!outcome.succeeded);
  CHECK_MENTIONS(outcome.output, "/dev/video-none");
  CHECK_MENTIONS(outcome.output, "--source=test");
}

TEST(test_preview_loads_a_lut_and_a_kernel) {
  const TemporaryDirectory directory;
  const std::string lut = "--lut=" + directory.write("invert.cube", format_cube(invert, 2));
  const std::string kernel =
      "--kernel=" +
      directory.write("swap.cl",
                      "float4 process_pixel(FRAME, int2 p) { return READ_PIXEL(p).zyxw; }");
  const Ref preview(g_subprocess_new(G_SUBPROCESS_FLAGS_NONE, nullptr,
                                     get_example_path("camera-preview").c_str(), "--source=test",
                                     "--width=640", lut.c_str(), kernel.c_str(), nullptr));
  wait_until_on_screen({{{255, 255, 0}, {255, 255, 0}}});
  CHECK(run_command("xdotool mousemove 300 300 key h q").succeeded);
  CHECK(g_subprocess_wait_check(preview.get(), nullptr, nullptr));
}

}  // namespace
}  // namespace gstcl::test
