#include "tests/check/check.hpp"
#include "tests/reference/spatial.hpp"

namespace gstcl::test {
namespace {

void apply_settings(const ElementHarness& harness, const BilateralSettings& settings) {
  g_object_set(harness.element(), "diameter", settings.diameter, "sigma-color",
               settings.sigma_color, "sigma-space", settings.sigma_space, "border",
               settings.replicate ? 1 : 0, nullptr);
}

TEST(test_any_size_and_packing) {
  Random random(1);
  for (const GstVideoFormat format : kPlaneFormats) {
    ElementHarness harness("clbilateral");
    harness.filter(Picture(format, {64, 64}));
    for (const Size size : make_test_sizes(random)) {
      const Picture input = scene(format, size, random);
      CHECK_PICTURE(harness.filter(input, make_random_packing(random)), bilateral(input));
    }
  }
}

TEST(test_each_unrolled_diameter) {
  Random random(2);
  for (const GstVideoFormat format : {GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_RGBA}) {
    for (const int diameter : {3, 7, 9, 11, 13, 15}) {
      if (diameter > 11 && format == GST_VIDEO_FORMAT_RGBA) continue;
      const BilateralSettings settings{diameter, 40, 2, diameter == 7};
      ElementHarness harness("clbilateral");
      apply_settings(harness, settings);
      for (const Size size : {Size{275, 70}, Size{diameter / 2 + 1, diameter / 2 + 1}}) {
        const Picture input = scene(format, size, random);
        CHECK_PICTURE(harness.filter(input), bilateral(input, settings));
      }
    }
  }
}

TEST(test_settings_apply_from_next_frame) {
  Random random(3);
  ElementHarness harness("clbilateral");
  for (const GstVideoFormat format : kPlaneFormats) {
    for (int i = 0; i < 12; ++i) {
      const BilateralSettings settings{i % 3 == 0 ? 0 : random.between(1, 21),
                                       std::exp(random.between(0.0, 6.0)), random.between(0.2, 6.0),
                                       random.between(0, 1) == 1};
      apply_settings(harness, settings);
      const Picture input = (i % 2 ? noise : scene)(format, random.size(40), random);
      CHECK_PICTURE(harness.filter(input), bilateral(input, settings));
    }
  }
}

TEST(test_alpha_in_each_channel_order) {
  Random random(4);
  ElementHarness harness("clbilateral sigma-color=90");
  for (const GstVideoFormat format : kRgbOrders) {
    const Picture input = noise(format, {37, 21}, random);
    CHECK_PICTURE(harness.filter(input), bilateral(input, {5, 90}));
  }
}

TEST(test_extreme_settings) {
  Random random(5);
  ElementHarness harness("clbilateral");
  for (const GstVideoFormat format : kPlaneFormats) {
    const Picture input = noise(format, {13, 6}, random);
    for (const BilateralSettings& settings : {BilateralSettings{5, 0, 3},
                                              {5, 25, 0},
                                              {5, 1e-6, 3},
                                              {5, 25, 1e-6},
                                              {65, 10000, 10000},
                                              {0, 50, 10000, true},
                                              {0, 50, 3},
                                              {0, 50, 5.0 / 3}}) {
      apply_settings(harness, settings);
      CHECK_PICTURE(harness.filter(input), bilateral(input, settings));
    }
  }
}

TEST(test_zero_sigma_copies_without_passthrough) {
  Random random(8);
  for (const char* element : {"clbilateral sigma-color=0", "clbilateral sigma-space=0"}) {
    ElementHarness harness(element);
    Picture input(GST_VIDEO_FORMAT_RGBA, {40, 9});
    input.fill([&](int, int, int) { return random.between(0, 1) * 255; });
    CHECK(harness.filter(input, {16}) == input);
  }
}

// Black beside white, with weights of every size, is where an inexact exponential would show.
TEST(test_accuracy_at_full_contrast) {
  Random random(6);
  ElementHarness harness("clbilateral");
  for (const GstVideoFormat format : kPlaneFormats) {
    Picture input(format, {40, 24});
    input.fill([&](int, int, int) { return random.between(0, 1) * 65535; });
    for (int sigma = 100; sigma < 900; sigma += 50) {
      const BilateralSettings settings{5, 1.0 * sigma, 1000};
      apply_settings(harness, settings);
      CHECK_PICTURE(harness.filter(input), bilateral(input, settings));
    }
  }
}

TEST(test_maximum_diameter_across_tiles) {
  Random random(7);
  ElementHarness harness("clbilateral diameter=65 sigma-space=20");
  for (const Picture& input : {scene(GST_VIDEO_FORMAT_GRAY8, {270, 70}, random),
                               scene(GST_VIDEO_FORMAT_RGBA, {120, 35}, random)}) {
    CHECK_PICTURE(harness.filter(input), bilateral(input, {65, 25, 20}));
  }
}

}  // namespace
}  // namespace gstcl::test
