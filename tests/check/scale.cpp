// clscale's filters and conversions.
#include <algorithm>
#include <cmath>

#include "tests/check/check.hpp"
#include "tests/reference/light.hpp"
#include "tests/reference/resampling.hpp"
#include "tests/reference/zimg.hpp"

namespace gstcl::test {
namespace {

constexpr std::array kMethods{"lanczos", "bicubic", "bilinear", "area", "nearest"};

Picture scale_picture(ElementHarness& harness, const Picture& input, Size size,
                      const std::string& caps = "") {
  harness.accept(
      format_string("video/x-raw,width=%d,height=%d%s", size.width, size.height, caps.c_str()));
  return harness.filter(input);
}

// Where alpha sums to almost 0, rounding errors decide the color.
Picture make_input(GstVideoFormat format, Size size, Random& random) {
  Picture input = noise(format, size, random);
  if (GST_VIDEO_INFO_HAS_ALPHA(&input.info)) {
    for (guint16& alpha : input.components[3].samples) alpha = (alpha + input.max()) / 2;
  }
  return input;
}

TEST(test_random_sizes_match_the_reference) {
  Random random(1);
  ElementHarness harness("clscale add-borders=false");
  for (const GstVideoFormat format :
       {GST_VIDEO_FORMAT_RGBA, GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_I420_10LE}) {
    for (int i = 0; i < (is_long_run() ? 500 : 25); ++i) {
      const char* method = kMethods.at(i % kMethods.size());
      harness.set("method", method);
      const Size size = random.size(i % 2 ? 40 : 300);
      const auto choose_length = [&](int length) {
        return static_cast<int>(
            std::clamp(length * std::exp2(random.between(-6.0, 4.0)), 1.0, 300.0));
      };
      const Size scaled{choose_length(size.width), choose_length(size.height)};
      Picture input = make_input(format, size, random);
      if (input.is_yuv())
        input.info.chroma_site = static_cast<GstVideoChromaSite>(std::array{1, 2, 6}.at(i % 3));
      note_context(format_string("%s from %dx%d", method, size.width, size.height));
      const Picture output = scale_picture(harness, input, scaled);
      CHECK_PICTURE(output, resample(input, make_resized_info(input.info, scaled), method), 3);
    }
  }
}

TEST(test_long_rows_and_extreme_ratios_match_the_reference) {
  Random random(2);
  ElementHarness harness("clscale add-borders=false");
  for (const auto& [size, scaled] : std::vector<std::pair<Size, Size>>{{{7680, 4}, {120, 3}},
                                                                       {{6, 4320}, {5, 67}},
                                                                       {{480, 2}, {7680, 5}},
                                                                       {{7680, 6}, {5121, 4}},
                                                                       {{4000, 90}, {1, 1}},
                                                                       {{1, 1}, {40, 40}}}) {
    const Picture input = noise(GST_VIDEO_FORMAT_NV12, size, random);
    const Picture output = scale_picture(harness, input, scaled);
    CHECK_PICTURE(output, resample(input, output.info));
  }
}

TEST(test_conversions_match_the_reference) {
  Random random(3);
  std::vector<std::pair<std::string, std::string>> pairs{
      {"NV12", "BGRx"}, {"RGBA", "I420"}, {"I420_10LE", "NV12"}};
  if (!uses_gpu_schedule())
    pairs.append_range(decltype(pairs){
        {"YUY2", "GRAY8"}, {"A420", "A422_10LE"}, {"GRAY16_BE", "UYVY"}, {"RGB", "GBR_12LE"}});
  for (const GstVideoFormat format :
       is_long_run() ? list_template_formats("clscale") : std::vector<GstVideoFormat>()) {
    pairs.emplace_back(gst_video_format_to_string(format), "AYUV64");
    if (format != GST_VIDEO_FORMAT_Y41B)
      pairs.emplace_back("RGBA", gst_video_format_to_string(format));
  }
  ElementHarness harness("clscale add-borders=false");
  for (const auto& [from, to] : pairs) {
    note_context(from);
    const Picture input = make_input(gst_video_format_from_string(from.c_str()), {83, 37}, random);
    for (const Size size : {Size{51, 25}, {132, 44}}) {
      const Picture output = scale_picture(harness, input, size, ",format=" + to);
      CHECK_PICTURE(output, resample(input, output.info));
    }
  }
}

TEST(test_hdr_becomes_sdr_in_the_same_pass) {
  Random random(4);
  Picture input = scene(GST_VIDEO_FORMAT_I420_10LE, {96, 54}, random);
  gst_video_colorimetry_from_string(&input.info.colorimetry, "bt2100-pq");
  ElementHarness harness("clscale");
  const Picture output = scale_picture(harness, input, {64, 36}, ",format=NV12,colorimetry=bt709");
  const Transform tone_map = make_light_transform(input.info.colorimetry, output.info.colorimetry);
  const Expected expected = resample(input, output.info, "lanczos", [&](Rgba color) {
    for (double& level : color) level = std::clamp(level, 0.0, 1.0);
    return tone_map(color);
  });
  for (int c = 0; c < 3; ++c) CHECK(measure_psnr(output, expected.render(), c) > 50);
}

TEST(test_transparent_pixels_leave_no_fringe) {
  // Opaque red beside transparent green.
  Picture input(GST_VIDEO_FORMAT_RGBA, {40, 8});
  input.fill([](int c, int x, int) { return (c == 1) == (x >= 20) && c != 2 ? 255 : 0; });
  ElementHarness harness("clscale add-borders=false");
  const Picture output = scale_picture(harness, input, {29, 5});
  for (int x = 0; x < 29; ++x) {
    if (output.components[3].at(x, 2) > 0)
      CHECK(output.components[0].at(x, 2) == 255 && output.components[1].at(x, 2) == 0);
  }
  CHECK(output.components[3].at(14, 2) % 255 != 0);
  harness.send_caps(input.caps() + ",premultiplied-alpha=true");
  CHECK_EQUAL(harness.push(to_buffer(input)), GST_FLOW_OK);
  CHECK(std::abs(harness.pull_picture().components[1].at(14, 2) - 128) <= 1);
}

TEST(test_lanczos_matches_zimg) {
#ifdef HAVE_ZIMG
  Random random(5);
  // zimg clips between its two directions, so the noise leaves room for overshoot.
  Picture input(GST_VIDEO_FORMAT_I420_10LE, {320, 180});
  input.fill([&](int, int, int) { return random.between(200, 824); });
  ElementHarness harness("clscale add-borders=false");
  for (const auto site : {GST_VIDEO_CHROMA_SITE_JPEG, GST_VIDEO_CHROMA_SITE_MPEG2}) {
    input.info.chroma_site = site;
    for (const Size size : {Size{214, 120}, {100, 56}, {500, 282}}) {
      const Picture output = scale_picture(harness, input, size);
      // On noise, this also fails if chroma is a tenth of a pixel off its siting.
      for (int c = 0; c < 3; ++c)
        CHECK(measure_psnr(output, convert_with_zimg(input, output.info), c, 6) > 50);
    }
  }
#else
  skip_test(SkipKind::kMissingDependency, "zimg is not installed");
#endif
}

}  // namespace
}  // namespace gstcl::test
