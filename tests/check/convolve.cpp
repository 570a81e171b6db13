#include <algorithm>
#include <cmath>

#include "tests/check/check.hpp"
#include "tests/reference/spatial.hpp"
#include "tests/support/pipeline.hpp"

namespace gstcl::test {
namespace {

const Kernel kSharpen{{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}};

// Its weights add up to about 1, so that few results saturate.
Kernel make_random_kernel(Size size, bool separable, Random& random) {
  Kernel kernel(size.height, std::vector<double>(size.width));
  for (auto& row : kernel) {
    const double factor = random.between(0.2, 1.8);
    for (int x = 0; x < size.width; ++x) {
      row[x] = separable && &row != kernel.data()
                   ? kernel[0][x] * factor
                   : random.between(-1.0, 3.0) / (size.width * size.height);
    }
  }
  return kernel;
}

void apply_convolution(const ElementHarness& harness, const Convolution& convolution) {
  harness.set("kernel", format_kernel(convolution.kernel));
  g_object_set(harness.element(), "scale", convolution.scale, "bias", convolution.bias, "border",
               convolution.replicate, nullptr);
}

TEST(test_random_kernels_sizes_and_packings) {
  Random random(1);
  ElementHarness harness("clconvolve preset=box");
  for (const GstVideoFormat format : kPlaneFormats) {
    int iteration = 0;
    for (const Size size : make_test_sizes(random)) {
      const int max_radius = iteration % 3 == 0 ? 1 : size.width > 100 ? 4 : 15;
      const Size kernel_size{2 * random.between(0, max_radius) + 1,
                             2 * random.between(0, max_radius) + 1};
      const Convolution convolution{make_random_kernel(kernel_size, iteration++ % 3 == 1, random),
                                    random.between(0.5, 1.5), random.between(-20.0, 20.0),
                                    random.between(0, 1) == 0};
      const Picture input = noise(format, size, random);
      // The stream starts with the box, so that no kernel is built for each size.
      harness.set("preset", "box");
      harness.filter(input);
      apply_convolution(harness, convolution);
      CHECK_PICTURE(harness.filter(input, make_random_packing(random)),
                    convolved(input, convolution));
    }
  }
}

TEST(test_specialized_kernels_across_tile_columns) {
  Random random(2);
  for (const auto& [format, kernel_size, separable] :
       {std::tuple{GST_VIDEO_FORMAT_RGBA, Size{5, 5}, false},
        {GST_VIDEO_FORMAT_RGBA, {11, 7}, true},
        {GST_VIDEO_FORMAT_GRAY8, {9, 3}, false},
        {GST_VIDEO_FORMAT_GRAY8, {1, 25}, true},
        {GST_VIDEO_FORMAT_GRAY16_LE, {31, 31}, false}}) {
    ElementHarness harness("clconvolve");
    const Convolution convolution{make_random_kernel(kernel_size, separable, random)};
    apply_convolution(harness, convolution);
    for (const int width : {3, 497, 505, 512, 1009, 1017, 2050}) {
      const Picture input = noise(format, {width, 9}, random);
      CHECK_PICTURE(harness.filter(input), convolved(input, convolution));
    }
  }
}

TEST(test_specialized_dense_kernels_across_tile_rows) {
  Random random(9);
  for (const auto& [format, kernel_size] : {std::pair{GST_VIDEO_FORMAT_ARGB, Size{9, 11}},
                                            {GST_VIDEO_FORMAT_RGBA, {15, 15}},
                                            {GST_VIDEO_FORMAT_P010_10LE, {3, 13}}}) {
    ElementHarness harness("clconvolve");
    const Convolution convolution{make_random_kernel(kernel_size, false, random), 1.5, -20,
                                  kernel_size.width == 15};
    apply_convolution(harness, convolution);
    for (const Size size : {Size{192, 130}, {131, 67}, {16, 16}}) {
      const Picture input = noise(format, size, random);
      CHECK_PICTURE(harness.filter(input, make_random_packing(random)),
                    convolved(input, convolution));
    }
  }
}

TEST(test_gaussian_sigma_range) {
  Random random(3);
  ElementHarness harness("clconvolve preset=box");
  for (const GstVideoFormat format : {GST_VIDEO_FORMAT_GRAY16_LE, GST_VIDEO_FORMAT_RGBA}) {
    for (const Size size : {Size{1100, 2}, {3, 210}, {1, 1}}) {
      const Picture input = noise(format, size, random);
      harness.filter(input);
      harness.set("preset", "gaussian");
      for (const double sigma :
           {0.0, 1e-9, 0.3, 0.8, 1.6, 5.0, format == GST_VIDEO_FORMAT_RGBA ? 9 : 32.0}) {
        g_object_set(harness.element(), "sigma", sigma, nullptr);
        CHECK_PICTURE(harness.filter(input), convolved(input, {gaussian_kernel(sigma)}));
      }
      harness.set("preset", "box");
    }
  }
}

TEST(test_symmetric_means_across_tiles) {
  Random random(8);
  const auto make_symmetric_row = [&](int radius) {
    std::vector<double> row(2 * radius + 1);
    for (int i = 0; i <= radius; ++i) row[i] = row[2 * radius - i] = random.between(1, 40);
    return row;
  };
  ElementHarness harness("clconvolve preset=box");
  for (const GstVideoFormat format : {GST_VIDEO_FORMAT_ABGR, GST_VIDEO_FORMAT_NV12}) {
    for (const Size size : {Size{15, 40}, {17, 3}, {63, 33}, {67, 5}, {2051, 2}, {8259, 1}}) {
      Convolution convolution{.replicate = random.between(0, 1) == 0};
      const std::vector horizontal = make_symmetric_row(random.between(0, 15));
      double total = 0;
      for (const double factor : make_symmetric_row(random.between(1, 15))) {
        convolution.kernel.push_back(horizontal);
        for (double& weight : convolution.kernel.back()) total += weight *= factor;
      }
      convolution.scale = 1 / total;
      const Picture input = noise(format, size, random);
      harness.set("preset", "box");
      harness.filter(input);
      apply_convolution(harness, convolution);
      CHECK_PICTURE(harness.filter(input, make_random_packing(random)),
                    convolved(input, convolution));
      g_object_set(harness.element(), "preset", 0, "scale", 1.0, "sigma", 10.3, nullptr);
      for (const int level : {0, 1, 254, 255}) {
        const Picture flat = Picture(format, size).fill([=](int, int, int) { return level; });
        CHECK(harness.filter(flat) == flat);
      }
    }
  }
}

TEST(test_preset_kernels_and_defaults) {
  Random random(4);
  ElementHarness harness("clconvolve");
  for (const GstVideoFormat format : kPlaneFormats) {
    const Picture input = scene(format, {70, 41}, random);
    const double middle = (input.max() + 1) / 2.0;
    const std::vector<std::pair<const char*, Convolution>> presets{
        {"box", {{{1, 1, 1}, {1, 1, 1}, {1, 1, 1}}, 1.0 / 9}},
        {"sharpen", {kSharpen}},
        {"sobel-x", {{{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}}, 0.25, middle}},
        {"sobel-y", {{{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}}, 0.25, middle}},
        {"scharr-x", {{{-3, 0, 3}, {-10, 0, 10}, {-3, 0, 3}}, 1.0 / 16, middle}},
        {"scharr-y", {{{-3, -10, -3}, {0, 0, 0}, {3, 10, 3}}, 1.0 / 16, middle}}};
    for (const auto& [name, convolution] : presets) {
      harness.set("preset", name);
      CHECK_PICTURE(harness.filter(input), convolved(input, convolution));
    }
    harness.set("preset", "gradient");
    CHECK_PICTURE(harness.filter(input), sobel_magnitude(input));
  }
}

TEST(test_preset_keeps_explicit_scale_and_bias) {
  Random random(5);
  const Picture input = scene(GST_VIDEO_FORMAT_xRGB, {40, 30}, random);
  CHECK_PICTURE(ElementHarness("clconvolve scale=1 bias=0 preset=sobel-x").filter(input),
                convolved(input, {{{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}}}));
}

TEST(test_gray_yuv_stays_gray) {
  Random random(10);
  for (const GstVideoFormat format : {GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_P010_10LE}) {
    Picture input = scene(format, {40, 30}, random);
    for (const int c : {1, 2})
      std::ranges::fill(input.components[c].samples, (input.max() + 1) / 2);
    for (const char* settings : {"kernel=\"<<0,1,0>,<1,-4,1>,<0,1,0>>\"", "preset=box scale=0.8",
                                 "preset=box bias=20", "preset=sobel-x bias=0"}) {
      note_context(settings);
      const Picture output = ElementHarness(format_string("clconvolve %s", settings)).filter(input);
      CHECK(output.components[0].samples != input.components[0].samples);
      for (const int c : {1, 2}) CHECK(output.components[c].samples == input.components[c].samples);
    }
  }
}

TEST(test_gaussian_has_same_width_on_luma_and_chroma) {
  Picture input(GST_VIDEO_FORMAT_NV12, {64, 64});
  input.fill([](int c, int x, int y) { return std::min(x, y) < (c == 0 ? 32 : 16) ? 20 : 220; });
  const Picture output = ElementHarness("clconvolve sigma=4").filter(input);
  const Component& luma = output.components[0];
  const Component& chroma = output.components[1];
  for (int i = 0; i < 32; ++i) {
    CHECK(std::abs(chroma.at(i, 31) - (luma.at(2 * i, 63) + luma.at(2 * i + 1, 63)) / 2.0) <= 2.5);
    CHECK(std::abs(chroma.at(31, i) - (luma.at(63, 2 * i) + luma.at(63, 2 * i + 1)) / 2.0) <= 2.5);
  }
}

TEST(test_gaussian_sigma_follows_subsampling_per_axis) {
  Random random(12);
  ElementHarness harness("clconvolve");
  for (const GstVideoFormat format : {GST_VIDEO_FORMAT_Y42B, GST_VIDEO_FORMAT_Y444}) {
    const Picture input = noise(format, {41, 19}, random);
    CHECK_PICTURE(harness.filter(input), convolved(input, {gaussian_kernel(1)}));
  }
}

TEST(test_auto_flags_pin_and_restore_scale_and_bias) {
  Random random(11);
  const Picture input = scene(GST_VIDEO_FORMAT_RGBA, {40, 30}, random);
  ElementHarness harness(
      "clconvolve preset=sobel-x scale-auto=false bias-auto=false preset=sharpen");
  CHECK_PICTURE(harness.filter(input), convolved(input, {kSharpen, 0.25, 128}));
  g_object_set(harness.element(), "scale-auto", TRUE, "bias-auto", TRUE, nullptr);
  CHECK_PICTURE(harness.filter(input), convolved(input, {kSharpen}));
  harness.set("scale", "1");
  gboolean is_scale_auto = TRUE;
  gboolean is_bias_auto = FALSE;
  g_object_get(harness.element(), "scale-auto", &is_scale_auto, "bias-auto", &is_bias_auto,
               nullptr);
  CHECK(!is_scale_auto && is_bias_auto);
}

TEST(test_custom_preset_keeps_kernel_error) {
  CHECK_MENTIONS(
      Pipeline(
          "videotestsrc num-buffers=1 ! clconvolve kernel=\"<<1,2>>\" preset=custom ! fakesink")
          .run(),
      "must be odd");
}

TEST(test_kernel_property_value_types) {
  Random random(6);
  const Picture input = noise(GST_VIDEO_FORMAT_GRAY8, {40, 30}, random);
  ElementHarness harness("clconvolve kernel=\"<<0,-1,0>,<-1,5.0,-1>,<0,-2/2,0>>\"");
  CHECK_PICTURE(harness.filter(input), convolved(input, {kSharpen}));
  g_auto(GValue) kernel = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(harness.element()), "kernel", &kernel);
  CHECK(g_value_get_double(gst_value_array_get_value(gst_value_array_get_value(&kernel, 1), 1)) ==
        5);
}

TEST(test_invalid_kernel_error_and_warning) {
  Random random(7);
  const Picture input = noise(GST_VIDEO_FORMAT_GRAY8, {40, 30}, random);
  ElementHarness harness("clconvolve preset=sharpen");
  harness.filter(input);
  const std::vector<std::pair<std::string, const char*>> invalid_kernels{
      {"<<1,2,3>,<1,2>,<1,2,3>>", "row 2 has 2"},
      {"<<1,2>,<3,4>>", "2x2, but both dimensions must be odd"},
      {"<<>>", "must be odd"},
      {format_kernel({std::vector(33, 1.0)}), "33x1, but the maximum is 31x31"},
      {"<<1,nan,1>>", "Value 2 in row 1"},
      {"<<1>,<1>,<-inf>>", "Value 1 in row 3"},
      {"<<1e300>>", "not a finite number"},
      {"<<one>>", "not a finite number"},
      {"<1,2,1>", "an array of rows"}};
  for (const auto& [kernel, expected_message] : invalid_kernels) {
    CHECK_MENTIONS(Pipeline("videotestsrc ! clconvolve kernel=\"" + kernel + "\" ! fakesink").run(),
                   expected_message);
    harness.set("kernel", kernel);
    CHECK_MENTIONS(harness.message(GST_MESSAGE_WARNING), expected_message);
    CHECK_PICTURE(harness.filter(input), convolved(input, {kSharpen}));
  }
}

}  // namespace
}  // namespace gstcl::test
