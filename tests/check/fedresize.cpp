#include "tests/check/check.hpp"
#include "tests/reference/spatial.hpp"

namespace gstcl::test {
namespace {

Picture resize_picture(ElementHarness& harness, const Picture& input, Size size,
                       Packing packing = {}) {
  harness.set("width", std::to_string(size.width));
  harness.set("height", std::to_string(size.height));
  return harness.filter(input, packing);
}

TEST(test_default_size_uses_block_means) {
  Random random(1);
  ElementHarness harness("clfedresize");
  for (const GstVideoFormat format : kPlaneFormats) {
    for (const Size size : make_test_sizes(random)) {
      const Picture input = noise(format, size, random);
      const Size half{std::max(1, size.width / 2), std::max(1, size.height / 2)};
      CHECK_PICTURE(harness.filter(input, make_random_packing(random)), half_mean(input, half));
    }
  }
}

TEST(test_requested_half_of_odd_size_uses_area_mean) {
  Random random(2);
  for (const auto& [input_size, output_size] : {std::pair<Size, Size>{{55, 55}, {28, 28}},
                                                {{55, 55}, {27, 27}},
                                                {{240, 135}, {120, 68}},
                                                {{3, 3}, {1, 1}}}) {
    const Picture input = noise(GST_VIDEO_FORMAT_RGBA, input_size, random);
    ElementHarness with_caps("clfedresize");
    with_caps.accept(output_size);
    CHECK_PICTURE(with_caps.filter(input), area_mean(input, output_size));
    ElementHarness with_properties("clfedresize");
    with_properties.filter(input);
    CHECK_PICTURE(resize_picture(with_properties, input, output_size),
                  area_mean(input, output_size));
  }
}

TEST(test_area_mean_follows_subsampling_per_axis) {
  Random random(8);
  ElementHarness harness("clfedresize");
  for (const GstVideoFormat format : {GST_VIDEO_FORMAT_Y42B, GST_VIDEO_FORMAT_Y444}) {
    Picture input = noise(format, {41, 19}, random);
    input.info.chroma_site = GST_VIDEO_CHROMA_SITE_COSITED;
    CHECK_PICTURE(resize_picture(harness, input, {29, 50}), area_mean(input, {29, 50}));
  }
}

TEST(test_requested_exact_half_uses_block_means) {
  Random random(7);
  const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {130, 46}, random);
  ElementHarness harness("clfedresize");
  CHECK_PICTURE(resize_picture(harness, input, {65, 23}), half_mean(input, {65, 23}));
}

TEST(test_area_mean_at_random_sizes) {
  Random random(3);
  ElementHarness harness("clfedresize");
  for (const GstVideoFormat format : kPlaneFormats) {
    for (const Size size : make_test_sizes(random)) {
      Picture input = noise(format, size, random);
      if (input.is_yuv() && random.between(0, 1) == 0)
        input.info.chroma_site = GST_VIDEO_CHROMA_SITE_COSITED;
      const Size output_size = random.size(130);
      CHECK_PICTURE(resize_picture(harness, input, output_size, make_random_packing(random)),
                    fed_resize(input, output_size));
    }
  }
}

TEST(test_specialized_kernels_across_tiles) {
  Random random(6);
  for (const auto& [format, output_size] : {std::pair{GST_VIDEO_FORMAT_RGBA, Size{1401, 15}},
                                            {GST_VIDEO_FORMAT_RGBA, {203, 3}},
                                            {GST_VIDEO_FORMAT_RGBA64_LE, {215, 3}},
                                            {GST_VIDEO_FORMAT_NV12, {3190, 33}},
                                            {GST_VIDEO_FORMAT_P010_10LE, {707, 7}}}) {
    ElementHarness harness("clfedresize");
    const Picture input = noise(format, {2144, 22}, random);
    CHECK_PICTURE(resize_picture(harness, input, output_size), area_mean(input, output_size));
  }
}

TEST(test_extreme_ratios) {
  Random random(4);
  ElementHarness harness("clfedresize");
  for (const GstVideoFormat format : kPlaneFormats) {
    for (const auto& [input_size, output_size] : {std::pair<Size, Size>{{700, 500}, {3, 2}},
                                                  {{7001, 3}, {5, 2}},
                                                  {{16384, 3}, {1, 1}},
                                                  {{3, 16384}, {1, 1}},
                                                  {{16384, 2}, {16383, 3}}}) {
      const Picture input = scene(format, input_size, random);
      CHECK_PICTURE(resize_picture(harness, input, output_size), area_mean(input, output_size));
    }
  }
}

TEST(test_impulses_become_block_means) {
  Picture impulses(GST_VIDEO_FORMAT_GRAY8, {24, 24});
  impulses.fill([](int, int x, int y) { return x % 8 == 0 && y % 8 == 0 ? 64 * (1 + x / 8) : 0; });
  ElementHarness harness("clfedresize");
  CHECK(resize_picture(harness, impulses, {3, 3}) ==
        Picture(GST_VIDEO_FORMAT_GRAY8, {3, 3}).fill([](int, int x, int) { return 1 + x; }));
}

TEST(test_extreme_and_constant_values) {
  Random random(5);
  ElementHarness harness("clfedresize");
  for (const GstVideoFormat format : kPlaneFormats) {
    for (const double ratio : {0.4, 1.05, 2.9, 3.1, 14.9, 15.1, 40.0}) {
      const Size input_size{static_cast<int>(37 * ratio), static_cast<int>(19 * ratio)};
      const Size output_size{37, 19};
      Picture input(format, input_size);
      input.fill([&](int, int, int) { return random.between(0, 9) == 0 ? 0 : input.max(); });
      CHECK_PICTURE(resize_picture(harness, input, output_size), area_mean(input, output_size));
      for (const int level : {1, 201, 65535}) {
        const auto constant = [=](int, int, int) { return level; };
        CHECK(resize_picture(harness, input.fill(constant), output_size) ==
              Picture(format, output_size).fill(constant));
      }
    }
  }
}

TEST(test_derived_dimension_keeps_display_aspect) {
  struct Case {
    const char* element;
    const char* downstream;
    const char* expected_fields;
  };
  for (const Case& test_case : {
           Case{"clfedresize width=100", "video/x-raw",
                "width=100,height=56,pixel-aspect-ratio=1/1"},
           {"clfedresize height=90", "video/x-raw", "width=160,height=90,pixel-aspect-ratio=1/1"},
           {"clfedresize", "video/x-raw,width=1280", "width=1280,height=720"},
           {"clfedresize", "video/x-raw,width=[1,90],height=[1,90]", "width=90,height=51"},
           {"clfedresize width=90 height=90", "video/x-raw", "pixel-aspect-ratio=16/9"},
           {"clfedresize width=90 height=90", "video/x-raw,pixel-aspect-ratio=1/1", "height=90"},
       }) {
    ElementHarness harness(test_case.element);
    harness.accept(test_case.downstream);
    harness.filter(Picture(GST_VIDEO_FORMAT_GRAY8, {640, 360}));
    const Ref expected(
        gst_caps_from_string(format_string("video/x-raw,%s", test_case.expected_fields).c_str()));
    fail_unless(gst_caps_is_subset(harness.output_caps().get(), expected.get()), "%s",
                test_case.expected_fields);
  }
}

}  // namespace
}  // namespace gstcl::test
