#include "tests/check/check.hpp"
#include "tests/reference/spatial.hpp"

namespace gstcl::test {
namespace {

TEST(test_pyrdown_random_sizes_and_packings) {
  Random random(1);
  ElementHarness harness("clpyrdown");
  for (const GstVideoFormat format : kPlaneFormats) {
    for (const Size size : make_test_sizes(random)) {
      const Picture input = noise(format, size, random);
      CHECK_PICTURE(harness.filter(input, make_random_packing(random)), pyr_down(input));
    }
  }
}

TEST(test_pyrdown_corner_impulse_response) {
  ElementHarness harness("clpyrdown");
  for (const int width : {1, 2, 3, 33, 64, 641}) {
    Picture input(GST_VIDEO_FORMAT_GRAY8, {width, 9});
    input.components[0].at(width - 1, 8) = 255;
    const Picture output = harness.filter(input);
    CHECK_PICTURE(output, pyr_down(input));
    if (width == 33) CHECK_EQUAL(output.components[0].at(16, 4), (255 * 36 + 128) >> 8);
  }
}

TEST(test_pyrdown_preserves_maximum_code) {
  ElementHarness harness("clpyrdown");
  for (const GstVideoFormat format : kPlaneFormats) {
    const auto white = [](int, int, int) { return 65535; };
    CHECK(harness.filter(Picture(format, {130, 20}).fill(white)) ==
          Picture(format, {65, 10}).fill(white));
  }
}

TEST(test_pyrdown_levels_change_while_playing) {
  Random random(2);
  ElementHarness harness("clpyrdown");
  for (const GstVideoFormat format : kPlaneFormats) {
    const Picture input = noise(format, {203, 77}, random);
    for (const int levels : {2, 1, 4, 3, 14}) {
      harness.set("levels", std::to_string(levels));
      CHECK_PICTURE(harness.filter(input), unchanged(gaussian_level(input, levels)));
    }
  }
}

TEST(test_pyrdown_rounds_down_on_request) {
  Random random(3);
  const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {101, 51}, random);
  ElementHarness harness("clpyrdown");
  harness.accept(Size{50, 25});
  CHECK_PICTURE(harness.filter(input), pyr_down(input, {50, 25}));
}

}  // namespace
}  // namespace gstcl::test
