// Formats, colors and shapes in every element, and through chains between real codecs.
#include <algorithm>
#include <cmath>

#include "tests/check/check.hpp"
#include "tests/reference/color.hpp"
#include "tests/support/pipeline.hpp"
#include "tests/support/process.hpp"

namespace gstcl::test {
namespace {

using Rgb = std::array<double, 3>;

// The chart has one vertical bar of each color, and a white circle on the center.
constexpr std::array<Rgb, 4> kBarColors{
    {{40, 181, 60}, {200, 30, 90}, {30, 60, 190}, {30, 30, 30}}};
// Relative to the height.
constexpr double kCircleDiameter = 0.5;

const std::string kSink = " ! appsink name=sink sync=false";
const std::string kH264 = "x264enc speed-preset=ultrafast pass=quant quantizer=10 ! avdec_h264";
const std::string kH265 = "x265enc speed-preset=ultrafast qp=10 log-level=none ! avdec_h265";

// Draws the chart in the format, colorimetry and pixel aspect ratio of `info`.
Picture make_chart(const GstVideoInfo& info) {
  // One pixel for each bar, then white, encoded by the reference.
  Picture palette(GST_VIDEO_FORMAT_RGBA, {kBarColors.size() + 1, 1});
  palette.fill([](int c, int x, int) {
    return c < 3 && std::cmp_less(x, kBarColors.size()) ? kBarColors.at(x).at(c) : 255;
  });
  Picture coding(info.finfo->bits > 8 ? GST_VIDEO_FORMAT_Y444_10LE : GST_VIDEO_FORMAT_Y444, {1, 1});
  coding.info.colorimetry = info.colorimetry;
  const Picture codes = converted(palette, coding.info).render();
  Picture chart(info.finfo->format, {info.width, info.height});
  chart.info = info;
  const double aspect = get_display_aspect(info);
  return chart.fill([&](int c, int x, int y) {
    const Size size = chart.components[c].size;
    const double u = (x + 0.5) / size.width;
    const double v = (y + 0.5) / size.height;
    const bool is_circle = std::hypot((u - 0.5) * aspect, v - 0.5) < kCircleDiameter / 2;
    return codes.components[c].at(static_cast<int>(kBarColors.size() * (is_circle ? 1 : u)), 0);
  });
}

void check_chart_colors(const Picture& picture) {
  const Expected rgb = decode_to_rgb(picture);
  for (int bar = 0; std::cmp_less(bar, kBarColors.size()); ++bar) {
    const int x = (2 * bar + 1) * picture.info.width / static_cast<int>(2 * kBarColors.size());
    for (int c = 0; c < 3; ++c) {
      const double actual = rgb.sample(c, x, picture.info.height / 8);
      const double expected = kBarColors.at(bar).at(c);
      CHECK_THAT(std::abs(actual - expected) <= 3,
                 format_string("component %d of bar %d is %.1f, not %.0f, in %s", c, bar, actual,
                               expected, picture.caps().c_str()));
    }
  }
}

void check_chart_circle(const Picture& picture) {
  const auto [width, height] = picture.size();
  const auto is_white = [&](int x, int y) {
    return picture.components[0].at(x, y) > 0.65 * picture.max();
  };
  double circle_width = 0;
  double circle_height = 0;
  for (int x = 0; x < width; ++x) circle_width += is_white(x, height / 2);
  for (int y = 0; y < height; ++y) circle_height += is_white(width / 2, y);
  circle_width *= 1.0 * picture.info.par_n / picture.info.par_d;
  const double expected = kCircleDiameter * height;
  CHECK_THAT(std::max(std::abs(circle_width - expected), std::abs(circle_height - expected)) <=
                 3 + 0.01 * expected,
             format_string("the circle is displayed as %.1fx%.1f, not %.1f, in %s", circle_width,
                           circle_height, expected, picture.caps().c_str()));
}

// The caps of `picture` with `colorimetry` instead of its own, or with none.
std::string retag_caps(const Picture& picture, const char* colorimetry) {
  const Ref caps(gst_video_info_to_caps(&picture.info));
  GstStructure* structure = gst_caps_get_structure(caps.get(), 0);
  gst_structure_remove_fields(structure, "colorimetry", "chroma-site", nullptr);
  if (colorimetry) gst_structure_set(structure, "colorimetry", G_TYPE_STRING, colorimetry, nullptr);
  g_autofree char* text = gst_caps_to_string(caps.get());
  return text;
}

// `caps` replaces the caps of `input`, unless it is empty.
Picture run_pipeline(const std::string& elements, const Picture& input,
                     const std::string& caps = "") {
  const Pipeline pipeline("appsrc name=source format=time ! " + elements + kSink);
  pipeline.play();
  const Ref buffer = to_buffer(input);
  GST_BUFFER_PTS(buffer.get()) = 0;
  GstElement* source = pipeline.element("source");
  gst_util_set_object_arg(G_OBJECT(source), "caps", (caps.empty() ? input.caps() : caps).c_str());
  GstFlowReturn flow = GST_FLOW_OK;
  g_signal_emit_by_name(source, "push-buffer", buffer.get(), &flow);
  g_signal_emit_by_name(source, "end-of-stream", &flow);
  return read_picture(pipeline.pull("sink"));
}

// The 8-bit formats reuse the kernel variants of I420 and NV12.
TEST(test_each_element_matches_reference_in_each_format) {
  Random random(1);
  const auto formats = is_long_run()
                           ? list_template_formats("clbilateral")
                           : std::vector{GST_VIDEO_FORMAT_NV61, GST_VIDEO_FORMAT_I422_10LE,
                                         GST_VIDEO_FORMAT_Y444_12LE};
  for (const ElementTestCase& test_case : each_test_case()) {
    for (const GstVideoFormat format : formats) {
      const Picture input = scene(format, {132, 36}, random);
      CHECK_PICTURE(
          ElementHarness(test_case.description()).filter(input, make_random_packing(random)),
          test_case.expected(input));
    }
  }
}

TEST(test_gl_memory_matches_system_memory) {
  Random random(2);
  const Ref gl_caps(gst_caps_from_string("video/x-raw(memory:GLMemory)"));
  const ElementHarness harness("clconvert");
  const Ref supported(gst_caps_intersect(
      GST_PAD_PAD_TEMPLATE(harness.element()->sinkpads->data)->caps, gl_caps.get()));
  const auto formats = is_long_run() ? list_template_formats("clconvert")
                                     : std::vector{GST_VIDEO_FORMAT_P012_LE, GST_VIDEO_FORMAT_A420};
  int tested_count = 0;
  for (const GstVideoFormat format : formats) {
    const Picture input = noise(format, {68, 34}, random);
    const Ref caps(gst_caps_from_string(input.caps("memory:GLMemory").c_str()));
    if (!gst_caps_can_intersect(caps.get(), supported.get()) || format == GST_VIDEO_FORMAT_Y41B)
      continue;
    note_context(input.caps());
    // The second cllut downloads, because gldownload cannot read 16-bit textures in OpenGL ES.
    const Picture output = run_pipeline(
        "glupload ! cllut preset=invert ! video/x-raw(memory:GLMemory) ! cllut ! video/x-raw",
        input);
    CHECK_PICTURE(output, graded(input, invert));
    ++tested_count;
  }
  CHECK(tested_count >= 2);
}

// GStreamer's default matrix changes from BT.601 to BT.709 above 576 lines.
TEST(test_untagged_colors_survive_resizing_across_576_lines) {
  for (const auto& [element, height] : {std::pair{"clpyrdown", 720},
                                        {"clfedresize", 720},
                                        {"clpyrup", 360},
                                        {"clpyramid name=p p.src_1 ! identity", 720}}) {
    for (const char* colorimetry : {static_cast<const char*>(nullptr), "2:0:0:0", "1:0:0:0"}) {
      note_context(
          format_string("%s, colorimetry %s", element, colorimetry ? colorimetry : "none"));
      GstVideoInfo info = Picture(GST_VIDEO_FORMAT_I420, {128, height}).info;
      if (g_strcmp0(colorimetry, "1:0:0:0") == 0)
        info.colorimetry.range = GST_VIDEO_COLOR_RANGE_0_255;
      const Picture chart = make_chart(info);
      ElementHarness harness(std::string("capsfilter ! ") + element);
      harness.send_caps(retag_caps(chart, colorimetry));
      CHECK_EQUAL(harness.push(to_buffer(chart)), GST_FLOW_OK);
      const Picture output = harness.pull_picture();
      check_chart_colors(output);
      CHECK_EQUAL(output.info.chroma_site, info.chroma_site);
    }
  }
}

TEST(test_chain_keeps_depth_and_colorimetry_for_encoder) {
  for (const auto& [format, colorimetry] : {std::pair{GST_VIDEO_FORMAT_I420_10LE, "bt709"},
                                            {GST_VIDEO_FORMAT_I422_10LE, "bt2020-10"}}) {
    GstVideoInfo info = Picture(format, {128, 96}).info;
    CHECK(gst_video_colorimetry_from_string(&info.colorimetry, colorimetry));
    const Picture output =
        run_pipeline("clconvert ! cllut ! clconvert ! " + kH265, make_chart(info));
    CHECK_EQUAL(output.format(), format);
    CHECK(gst_video_colorimetry_is_equal(&output.info.colorimetry, &info.colorimetry));
    check_chart_colors(output);
  }
}

// videoconvert queries with a fixed filter that has no colorimetry, and relabels HDR if asked to.
TEST(test_caps_query_does_not_suggest_default_colorimetry) {
  Picture input(GST_VIDEO_FORMAT_I420_10LE, {64, 48});
  CHECK(gst_video_colorimetry_from_string(&input.info.colorimetry, "bt2100-hlg"));
  const Picture output = run_pipeline(
      "videoconvert ! video/x-raw,format=P010_10LE ! clbilateral sigma-color=0", input);
  CHECK(gst_video_colorimetry_is_equal(&output.info.colorimetry, &input.info.colorimetry));
}

TEST(test_yuy2_stays_yuv_for_a_filter) {
  const Picture chart = make_chart(Picture(GST_VIDEO_FORMAT_YUY2, {128, 96}).info);
  const Picture output = ElementHarness("clconvert ! clbilateral").filter(chart);
  CHECK_EQUAL(output.format(), GST_VIDEO_FORMAT_Y42B);
  check_chart_colors(output);
}

// The README's example. JPEG is always full-range BT.601, and jpegenc does not convert.
TEST(test_pyramid_to_jpeg_keeps_colors) {
  const Picture chart = make_chart(Picture(GST_VIDEO_FORMAT_I420, {256, 720}).info);
  Picture output = run_pipeline(
      "clconvert ! video/x-raw,colorimetry=1:4:0:0,chroma-site=jpeg ! clpyramid name=p "
      "p.src_1 ! queue ! jpegenc quality=95 ! jpegdec",
      chart);
  CHECK(gst_video_colorimetry_from_string(&output.info.colorimetry, "1:4:0:0"));
  check_chart_colors(output);
}

// Up to three elements that leave the chart's appearance unchanged, and perhaps a final resize.
std::string make_random_chain(Random& random) {
  struct Stage {
    const char* description;
    // The base-2 logarithm of its scale factor.
    int scale = 0;
  };
  constexpr std::array<Stage, 9> kStages{{{"clbilateral"},
                                          {"clconvolve"},
                                          {"clconvert"},
                                          {"cllut preset=invert ! cllut preset=invert"},
                                          {"clsift octaves=1"},
                                          {"clpyrup", 1},
                                          {"clpyrdown", -1},
                                          {"clfedresize", -1},
                                          {"clpyramid name=p@ p@.src_1 ! queue", -1}}};
  std::string chain;
  int scale = 0;
  for (char index = '0', end = static_cast<char>('0' + random.between(1, 3)); index < end;) {
    const Stage& stage = kStages.at(random.between(0, kStages.size() - 1));
    if (scale + stage.scale < -2 || scale + stage.scale > 1) continue;
    scale += stage.scale;
    chain += std::string(stage.description) + " ! ";
    std::ranges::replace(chain, '@', index++);
  }
  constexpr std::array kEndings{"", "clfedresize height=480 ! ",
                                "clfedresize ! video/x-raw,height=600,pixel-aspect-ratio=1/1 ! "};
  return chain + kEndings.at(random.between(0, kEndings.size() - 1));
}

TEST(test_random_chains_keep_colors_shape_and_depth) {
  Random random(3);
  // The four low bits of `i` enumerate the kinds of input.
  for (int i = 0; i < (is_long_run() ? 96 : 16); ++i) {
    const bool is_hd = i & 1;
    const bool is_anamorphic = i & 2;
    const bool is_10_bit = i & 4;
    const bool is_tagged = i & 8;
    GstVideoInfo info = Picture(is_10_bit ? GST_VIDEO_FORMAT_I420_10LE : GST_VIDEO_FORMAT_I420,
                                is_hd ? Size{960, 720} : Size{720, 576})
                            .info;
    if (is_anamorphic)
      std::tie(info.par_n, info.par_d) = is_hd ? std::pair(4, 3) : std::pair(64, 45);
    constexpr std::array kTags{"bt601", "bt709", "bt2020-10", "1:3:5:1"};
    if (is_tagged)
      CHECK(gst_video_colorimetry_from_string(&info.colorimetry, kTags.at(random.between(0, 3))));
    const Picture chart = make_chart(info);
    const Picture decoded = run_pipeline(kH264, chart);
    // x264enc tags every stream, so the tag is removed after decoding.
    const std::string caps = is_tagged ? decoded.caps() : retag_caps(decoded, nullptr);
    std::string elements = make_random_chain(random);
    elements += random.between(0, 1) ? kH264 : kH265;
    note_context(format_string("%s ! %s", caps.c_str(), elements.c_str()));
    const Picture output = run_pipeline(elements, decoded, caps);
    CHECK_EQUAL(output.format(), chart.format());
    CHECK(std::abs(get_display_aspect(output.info) / get_display_aspect(info) - 1) < 0.005);
    check_chart_colors(output);
    check_chart_circle(output);
  }
}

}  // namespace
}  // namespace gstcl::test
