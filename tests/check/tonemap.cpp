// Conversions of transfer functions and primaries, in cltonemap, clconvert and cllut.
#include <algorithm>
#include <cmath>

#include "tests/check/check.hpp"
#include "tests/reference/light.hpp"
#include "tests/reference/zimg.hpp"

namespace gstcl::test {
namespace {

constexpr auto kFormat = GST_VIDEO_FORMAT_Y444_10LE;

Picture tag_picture(Picture picture, const char* colorimetry) {
  CHECK(gst_video_colorimetry_from_string(&picture.info.colorimetry, colorimetry));
  return picture;
}

bool has_colorimetry(const Picture& picture, const char* name) {
  return gst_video_colorimetry_matches(&picture.info.colorimetry, name);
}

// Each row has every code of limited-range gray.
Picture make_gray_ramp(const char* colorimetry, int row_count = 1) {
  return tag_picture(Picture(kFormat, {877, row_count}).fill([](int c, int x, int) {
    return c == 0 ? 64 + x : 512;
  }),
                     colorimetry);
}

TEST(test_methods_match_the_reference) {
  Random random(1);
  for (const auto& [colorimetry, method, peak] : {std::tuple{"bt2100-pq", "bt2390", 4000.0},
                                                  {"bt2100-hlg", "bt2390", 1000.0},
                                                  {"bt2100-pq", "hable", 600.0},
                                                  {"bt2100-pq", "clip", 1000.0}}) {
    note_context(format_string("%s %s", colorimetry, method));
    const Picture input = tag_picture(noise(kFormat, {101, 31}, random), colorimetry);
    const Picture output =
        ElementHarness(format_string("cltonemap method=%s source-peak=%.0f", method, peak))
            .filter(input);
    CHECK(has_colorimetry(output, "bt709"));
    CHECK_PICTURE(output, convert_light(input, output.info, {method, peak}));
  }
}

TEST(test_clconvert_converts_between_color_classes) {
  Random random(2);
  for (const auto& [from, to] : {std::pair{"bt709", "bt2100-pq"},
                                 {"bt2100-pq", "bt2100-hlg"},
                                 {"bt2020-10", "bt709"},
                                 {"bt709", "2:3:1:1"}}) {
    note_context(format_string("%s to %s", from, to));
    const Picture input = tag_picture(scene(kFormat, {70, 22}, random), from);
    ElementHarness harness("clconvert");
    harness.accept(format_string("video/x-raw,colorimetry=%s", to));
    const Picture output = harness.filter(input);
    CHECK_PICTURE(output, convert_light(input, output.info));
  }
}

TEST(test_gray_stays_gray_and_a_ramp_never_falls) {
  ElementHarness harness("cltonemap");
  for (const char* colorimetry : {"bt2100-pq", "bt2100-hlg"}) {
    const Picture output = harness.filter(make_gray_ramp(colorimetry));
    const std::vector<guint16>& luma = output.components[0].samples;
    CHECK(std::ranges::is_sorted(luma) && luma.front() == 64 && luma.back() == 940);
    for (const int c : {1, 2})
      CHECK_EQUAL(std::ranges::count(output.components[c].samples, 512), luma.size());
  }
}

TEST(test_dither_keeps_the_mean_of_a_slow_ramp) {
  constexpr int kRowCount = 64;
  const Picture input = make_gray_ramp("bt2100-pq", kRowCount);
  ElementHarness harness("cltonemap");
  harness.accept("video/x-raw,format=NV12");
  const Picture output = harness.filter(input);
  const Expected expected = convert_light(input, output.info);
  CHECK_PICTURE(output, expected);
  for (int x = 0; x < input.info.width; ++x) {
    double sum = 0;
    for (int y = 0; y < kRowCount; ++y) sum += output.components[0].at(x, y);
    CHECK(std::abs(sum / kRowCount - expected.sample(0, x, 0)) < 0.1);
  }
  CHECK(std::ranges::all_of(output.components[1].samples, [](int code) { return code == 128; }));
}

TEST(test_source_peak_comes_from_plausible_metadata) {
  const Picture input = make_gray_ramp("bt2100-pq");
  ElementHarness harness("cltonemap");
  const std::string display =
      ",mastering-display-info=(string)34000:16000:13250:34500:7500:3000:15635:16450:";
  for (const auto& [fields, peak] : std::vector<std::pair<std::string, double>>{
           {"", 1000},
           {display + "40000000:50,content-light-level=(string)600:100", 600},
           {display + "40000000:50,content-light-level=(string)0:0", 4000},
           {display + "1000:0,content-light-level=(string)60000:1", 1000},
           {",content-light-level=(string)150:100", 150},
           {",content-light-level=(string)none", 1000}}) {
    note_context(fields);
    harness.send_caps(input.caps() + fields);
    CHECK_EQUAL(harness.push(to_buffer(input)), GST_FLOW_OK);
    const Picture output = harness.pull_picture();
    CHECK_PICTURE(output, convert_light(input, output.info, {.source_peak = peak}));
    g_autofree char* caps = gst_caps_to_string(harness.output_caps().get());
    CHECK(!strstr(caps, "light-level") && !strstr(caps, "mastering"));
  }
}

TEST(test_hdr_metadata_stays_while_the_colors_do) {
  const Picture input = make_gray_ramp("bt2100-pq");
  for (const char* element : {"clconvert", "clscale", "cllut", "clkernel"}) {
    ElementHarness harness(element);
    harness.send_caps(input.caps() + ",content-light-level=(string)600:100");
    CHECK_EQUAL(harness.push(to_buffer(input)), GST_FLOW_OK);
    CHECK(harness.pull_picture() == input);
    g_autofree char* caps = gst_caps_to_string(harness.output_caps().get());
    CHECK_MENTIONS(caps, "600:100");
  }
}

TEST(test_lut_output_colorimetry_tags_and_encodes_the_result) {
  Random random(3);
  const Picture input = tag_picture(scene(kFormat, {40, 10}, random), "bt2100-hlg");
  ElementHarness harness("cllut preset=sepia");
  CHECK(has_colorimetry(harness.filter(input), "bt2100-hlg"));
  harness.set("output-colorimetry", "bt709");
  const Picture output = harness.filter(input);
  CHECK(has_colorimetry(output, "bt709"));
  CHECK_PICTURE(output, graded(input, output.info, sepia));
  for (const char* name : {"rec709", "1:2:99:4"}) {
    harness.set("output-colorimetry", name);
    CHECK_MENTIONS(harness.message(GST_MESSAGE_WARNING), name);
  }
}

TEST(test_colors_below_the_knee_match_zimg) {
#ifdef HAVE_ZIMG
  Random random(4);
  // Colors that BT.709 holds, up to 0.7^2.4 * 203 = 86 cd/m2.
  const Picture sdr = Picture(GST_VIDEO_FORMAT_RGBA, {64, 32}).fill([&](int, int, int) {
    return random.between(20, 178);
  });
  Picture input = tag_picture(Picture(kFormat, sdr.size()), "bt2100-pq");
  input.components = convert_light(sdr, input.info).render().components;
  const Picture output = ElementHarness("cltonemap").filter(input);
  CHECK_PICTURE(output,
                {kFormat, sdr.size(), unchanged(convert_with_zimg(input, output.info)).sample});
#else
  skip_test(SkipKind::kMissingDependency, "zimg is not installed");
#endif
}

}  // namespace
}  // namespace gstcl::test
