#include "tests/check/check.hpp"
#include "tests/reference/color.hpp"
#include "tests/support/pipeline.hpp"

namespace gstcl::test {
namespace {

// One format of each memory layout; in a long run, all in the pad template. Y41B is input only.
std::vector<GstVideoFormat> list_test_formats() {
  if (!is_long_run())
    return {GST_VIDEO_FORMAT_YUY2,      GST_VIDEO_FORMAT_UYVY,      GST_VIDEO_FORMAT_RGB,
            GST_VIDEO_FORMAT_Y210,      GST_VIDEO_FORMAT_YV12,      GST_VIDEO_FORMAT_NV21,
            GST_VIDEO_FORMAT_A420,      GST_VIDEO_FORMAT_NV24,      GST_VIDEO_FORMAT_I420_10LE,
            GST_VIDEO_FORMAT_I422_12LE, GST_VIDEO_FORMAT_GRAY8,     GST_VIDEO_FORMAT_RGBA,
            GST_VIDEO_FORMAT_GRAY16_BE, GST_VIDEO_FORMAT_GBR_10LE,  GST_VIDEO_FORMAT_P010_10LE,
            GST_VIDEO_FORMAT_VUYA,      GST_VIDEO_FORMAT_RGBA64_BE, GST_VIDEO_FORMAT_xBGR,
            GST_VIDEO_FORMAT_A444_10LE, GST_VIDEO_FORMAT_NV61,      GST_VIDEO_FORMAT_ARGB64,
            GST_VIDEO_FORMAT_GBRA};
  std::vector<GstVideoFormat> formats = list_template_formats("clconvert");
  std::erase(formats, GST_VIDEO_FORMAT_Y41B);
  return formats;
}

void choose_colorimetry(GstVideoInfo& info, Random& random) {
  if (!GST_VIDEO_INFO_IS_YUV(&info)) return;
  constexpr std::array kColorimetries{"bt601", "bt709", "2:6:5:1", "1:4:0:0", "1:3:0:0"};
  constexpr std::array kSites{GST_VIDEO_CHROMA_SITE_JPEG, GST_VIDEO_CHROMA_SITE_MPEG2,
                              GST_VIDEO_CHROMA_SITE_COSITED};
  gst_video_colorimetry_from_string(&info.colorimetry, kColorimetries.at(random.between(0, 4)));
  info.chroma_site = kSites.at(random.between(0, 2));
}

void check_conversion(const GstVideoInfo& from, GstVideoInfo to, Random& random) {
  const Ref output_caps(gst_video_info_to_caps(&to));
  gst_structure_remove_fields(gst_caps_get_structure(output_caps.get(), 0), "width", "height",
                              nullptr);
  ElementHarness harness("clconvert");
  gst_harness_set_sink_caps(harness.harness(), gst_caps_ref(output_caps.get()));
  for (const Size size : {Size{67, 11}, Size{64, 4}, Size{1, 1}, random.size(40)}) {
    Picture input = noise(from.finfo->format, size, random);
    input.info.colorimetry = from.colorimetry;
    input.info.chroma_site = from.chroma_site;
    const auto mismatch =
        find_mismatch(harness.filter(input, make_random_packing(random)), converted(input, to));
    fail_if(mismatch.has_value(), "%s, from %s", mismatch.value_or("").c_str(),
            input.caps().c_str());
  }
}

// Each pair is a kernel variant, so each format is read once and written once.
TEST(test_read_and_write_each_format) {
  Random random(1);
  const auto formats = list_test_formats();
  for (size_t i = 0; i < formats.size(); i += uses_gpu_schedule() ? 3 : 1) {
    GstVideoInfo from = Picture(formats[i], {1, 1}).info;
    GstVideoInfo to = Picture(formats[(i + 7) % formats.size()], {1, 1}).info;
    choose_colorimetry(from, random);
    choose_colorimetry(to, random);
    check_conversion(from, to, random);
  }
}

TEST(test_read_411) {
  Random random(4);
  GstVideoInfo from = Picture(GST_VIDEO_FORMAT_Y41B, {1, 1}).info;
  check_conversion(from, Picture(GST_VIDEO_FORMAT_RGBA, {1, 1}).info, random);
  from.chroma_site = GST_VIDEO_CHROMA_SITE_MPEG2;
  check_conversion(from, Picture(GST_VIDEO_FORMAT_I420, {1, 1}).info, random);
}

TEST(test_chroma_siting_in_both_directions) {
  Random random(2);
  const GstVideoInfo rgb = Picture(GST_VIDEO_FORMAT_RGBA, {1, 1}).info;
  GstVideoInfo yuv = Picture(GST_VIDEO_FORMAT_NV12, {1, 1}).info;
  for (const auto site :
       {GST_VIDEO_CHROMA_SITE_JPEG, GST_VIDEO_CHROMA_SITE_MPEG2, GST_VIDEO_CHROMA_SITE_COSITED}) {
    yuv.chroma_site = site;
    check_conversion(yuv, rgb, random);
    check_conversion(rgb, yuv, random);
  }
}

TEST(test_repacking_is_lossless) {
  Random random(3);
  Picture input = noise(GST_VIDEO_FORMAT_I420, {75, 31}, random);
  CHECK(gst_video_colorimetry_from_string(&input.info.colorimetry, "1:3:5:1"));
  input.info.chroma_site = GST_VIDEO_CHROMA_SITE_MPEG2;
  ElementHarness harness(
      "clconvert ! video/x-raw,format=NV21 ! clconvert ! capsfilter caps=video/x-raw,format=I420");
  const Picture output = harness.filter(input);
  CHECK(output == input);
  CHECK(output.caps() == input.caps());
}

Picture make_color_bars(const std::string& caps_and_elements) {
  const Pipeline pipeline("videotestsrc pattern=smpte75 num-buffers=1 ! " + caps_and_elements +
                          " ! appsink name=sink");
  pipeline.play();
  return read_picture(pipeline.pull("sink"));
}

void check_color_bars(const Expected& rgb, double tolerance) {
  const std::array<std::string_view, 3> is_lit{"1100110", "1111000", "1010101"};
  for (int bar = 0; bar < 7; ++bar) {
    for (int c = 0; c < 3; ++c)
      CHECK(std::abs(rgb.sample(c, 22 + 46 * bar, 9) - (is_lit.at(c)[bar] == '1' ? 191 : 0)) <=
            tolerance);
  }
}

TEST(test_decode_color_bars) {
  check_color_bars(
      unchanged(make_color_bars(
          "video/x-raw,format=YUY2,colorimetry=bt709 ! clconvert ! video/x-raw,format=RGBA")),
      1);
}

// The tests' own layouts must match GStreamer's pack functions, or a shared error would pass.
TEST(test_reference_layouts_match_gstreamer) {
  for (const GstVideoFormat format : list_template_formats("clconvert")) {
    const GstVideoFormatInfo* info = gst_video_format_get_info(format);
    if (GST_VIDEO_FORMAT_INFO_IS_GRAY(info)) continue;
    note_context(info->name);
    const Picture bars = make_color_bars(std::string("video/x-raw,format=") + info->name);
    check_color_bars(converted(bars, Picture(GST_VIDEO_FORMAT_RGBA, {1, 1}).info), 3);
  }
}

// Negotiates `input` against `output`, and returns the output caps or null.
Ref<GstCaps> negotiate_caps(const std::string& elements, const std::string& input,
                            const std::string& output) {
  ElementHarness harness(elements);
  harness.accept("video/x-raw" + output);
  harness.send_caps("video/x-raw,width=8,height=8,framerate=30/1," + input);
  return harness.output_caps();
}

TEST(test_format_choice_minimizes_loss) {
  for (const auto& [input, allowed, expected] : std::vector<std::array<std::string, 3>>{
           {"I420", "RGBA,NV12,I420", "I420"},
           {"YUY2", "RGBA,I420,Y444,Y42B", "Y42B"},
           {"YUY2", "RGBA,NV12,GRAY8", "NV12"},
           {"I420_12LE", "I420,I420_10LE,GRAY16_LE", "I420_10LE"},
           {"I420_10LE", "NV12,RGBA64_LE", "RGBA64_LE"},
           {"A420", "I420,BGRA", "BGRA"},
           {"Y41B", "Y41B,I420,Y42B", "Y42B"}}) {
    note_context(format_string("%s to %s", input.c_str(), allowed.c_str()));
    const Ref caps = negotiate_caps("clconvert", "format=" + input, ",format={" + allowed + "}");
    CHECK(caps &&
          gst_structure_get_string(gst_caps_get_structure(caps.get(), 0), "format") == expected);
  }
}

TEST(test_color_class_is_not_relabeled) {
  for (const char* element : {"cllut", "clkernel"}) {
    for (const auto& [input, output] : {std::pair{"bt2100-pq", "bt709"},
                                        {"bt2100-hlg", "bt2100-pq"},
                                        {"bt2020", "bt709"},
                                        {"bt709", "2:3:1:1"}}) {
      note_context(format_string("%s from %s to %s", element, input, output));
      CHECK(!negotiate_caps(element, std::string("format=I420_10LE,colorimetry=") + input,
                            std::string(",colorimetry=") + output));
    }
  }
}

TEST(test_colorimetry_choice_stays_in_class) {
  const Ref caps = negotiate_caps("clconvert", "format=I420,colorimetry=bt601",
                                  ",colorimetry={bt2100-pq,bt709}");
  CHECK_MENTIONS(gst_structure_get_string(gst_caps_get_structure(caps.get(), 0), "colorimetry"),
                 "bt709");
}

// Untagged H.264 decodes to caps with `chroma-site` and no colorimetry.
TEST(test_chroma_site_without_colorimetry) {
  Random random(5);
  Picture input = noise(GST_VIDEO_FORMAT_NV12, {40, 20}, random);
  input.info.chroma_site = GST_VIDEO_CHROMA_SITE_MPEG2;
  ElementHarness harness("clconvert");
  harness.accept("video/x-raw,format=RGBA");
  harness.send_caps("video/x-raw,format=NV12,width=40,height=20,framerate=30/1,chroma-site=mpeg2");
  CHECK_EQUAL(harness.push(to_buffer(input)), GST_FLOW_OK);
  CHECK_PICTURE(harness.pull_picture(),
                converted(input, Picture(GST_VIDEO_FORMAT_RGBA, {1, 1}).info));
}

}  // namespace
}  // namespace gstcl::test
