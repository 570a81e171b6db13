// cldenoise: its result, its noise estimate and its history.
#include <algorithm>
#include <cmath>

#include "tests/check/check.hpp"
#include "tests/layer/layer.hpp"
#include "tests/reference/denoising.hpp"
#include "tests/support/noise.hpp"

namespace gstcl::test {
namespace {

constexpr Size kSize{256, 160};
constexpr auto kFormat = GST_VIDEO_FORMAT_NV12;

// Waves of several sizes and directions with sharp edges, moved left by `shift` pixels.
Picture make_clean_frame(double shift, GstVideoFormat format = kFormat) {
  Picture picture(format, kSize);
  return picture.fill([&](int c, int x, int y) {
    const int step = kSize.width / picture.components[c].size.width;
    const double u = x * step + shift;
    const double v = y * step + shift / 3;
    const double edges = std::tanh(6 * std::sin(u / 19 + c) * std::sin(v / 13 + u / 41));
    return (128 + 45 * edges + 20 * std::sin(u / 5 + v / 9) * std::cos(v / 29)) * picture.max() /
           255;
  });
}

double get_noise_sigma(GstElement* element) {
  g_autoptr(GstStructure) stats = nullptr;
  g_object_get(element, "stats", &stats, nullptr);
  double sigma = NAN;
  gst_structure_get_double(stats, "noise-sigma", &sigma);
  return sigma;
}

// Returns the last output.
Picture filter_pan(ElementHarness& harness, int frame_count,
                   const std::function<Picture(const Picture&)>& add_noise,
                   GstVideoFormat format = kFormat) {
  for (int i = frame_count - 1; i > 0; --i)
    harness.filter(add_noise(make_clean_frame(-2.3 * i, format)));
  return harness.filter(add_noise(make_clean_frame(0, format)));
}

auto make_white_noise(double sigma) {
  return [=, random = Random(1)](const Picture& clean) mutable {
    return add_white_noise(clean, sigma, random);
  };
}

double get_mean_error(const Picture& actual, const Picture& clean, int left, int right) {
  double sum = 0;
  for (int y = 0; y < kSize.height; ++y) {
    for (int x = left; x < right; ++x)
      sum += actual.components[0].at(x, y) - clean.components[0].at(x, y);
  }
  return sum / kSize.height / (right - left);
}

TEST(test_single_frames_match_the_reference) {
  Random random(1);
  ElementHarness harness("cldenoise sigma=12 temporal=false");
  for (const GstVideoFormat format : {GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_I422_10LE}) {
    for (const Size size : {Size{1, 1}, {7, 3}, {131, 45}, random.size(80), random.size(80)}) {
      const Picture input = add_white_noise(scene(format, size, random), 8, random);
      CHECK_PICTURE(harness.filter(input), denoise_frame(input, 12));
    }
  }
}

TEST(test_history_follows_motion_and_noise_is_estimated) {
  for (const auto& [format, sigma] :
       {std::pair{kFormat, 5}, {GST_VIDEO_FORMAT_P010_10LE, 20}, {GST_VIDEO_FORMAT_RGBA, 10}}) {
    note_context(gst_video_format_to_string(format));
    const Picture clean = make_clean_frame(0, format);
    ElementHarness harness("cldenoise");
    const Picture temporal = filter_pan(harness, 12, make_white_noise(sigma), format);
    CHECK(std::abs(get_noise_sigma(harness.element()) / sigma - 1) < 0.1);
    harness.set("temporal", "false");
    const Picture spatial = filter_pan(harness, 1, make_white_noise(sigma), format);
    for (int c = 0; c < 3; ++c) {
      CHECK(measure_psnr(spatial, clean, c) > 20 * std::log10(255.0 / sigma) + 1);
      CHECK(measure_psnr(temporal, clean, c) > measure_psnr(spatial, clean, c) + 1.5);
    }
  }
}

TEST(test_camera_noise_is_reduced_also_after_jpeg) {
  Random random(2);
  const Picture clean = make_clean_frame(0, GST_VIDEO_FORMAT_I420);
  for (const char* codec : {"identity", "jpegenc quality=80 ! jpegdec"}) {
    note_context(codec);
    ElementHarness camera(codec);
    const auto add_noise = [&](const Picture& picture) {
      return camera.filter(add_camera_noise(picture, 10, random));
    };
    ElementHarness harness("cldenoise");
    const Picture output = filter_pan(harness, 12, add_noise, clean.format());
    for (int c = 0; c < 3; ++c)
      CHECK(measure_psnr(output, clean, c) > measure_psnr(add_noise(clean), clean, c) + 4);
  }
}

TEST(test_clean_video_stays_clean) {
  ElementHarness harness("cldenoise");
  for (const int frame_count : {1, 10})
    CHECK(measure_psnr(filter_pan(harness, frame_count, std::identity()), make_clean_frame(0)) >
          45);
}

TEST(test_frame_after_a_cut_is_as_good_as_a_first_frame) {
  const Picture clean = make_clean_frame(1000);
  const Picture noisy = make_white_noise(15)(clean);
  ElementHarness harness("cldenoise");
  const double first_psnr = measure_psnr(harness.filter(noisy), clean);
  filter_pan(harness, 12, make_white_noise(15));
  CHECK(measure_psnr(harness.filter(noisy), clean) > first_psnr - 1);
}

TEST(test_thin_object_and_fade_leave_no_trail) {
  auto add_noise = make_white_noise(10);
  const Picture background = make_clean_frame(0);
  ElementHarness harness("cldenoise");
  for (int i = 0; i < 10; ++i) harness.filter(add_noise(background));
  // A bright line of one pixel, which jumps by 23 pixels a frame.
  for (int column = 30; column < 200; column += 23) {
    const Picture clean = Picture(background).fill([&](int c, int x, int y) {
      return background.components[c].at(x, y) + (c == 0 && x == column ? 60 : 0);
    });
    const Picture output = harness.filter(add_noise(clean));
    CHECK(std::abs(get_mean_error(output, clean, column, column + 1)) < 9);
    CHECK(std::abs(get_mean_error(output, clean, column - 23, column - 22)) < 3.5);
  }
  for (int step = 1; step <= 20; ++step) {
    const Picture clean = Picture(background).fill([&](int c, int x, int y) {
      return background.components[c].at(x, y) * (c == 0 ? 1 - 0.02 * step : 1);
    });
    CHECK(std::abs(get_mean_error(harness.filter(add_noise(clean)), clean, 0, kSize.width)) < 0.5);
  }
}

TEST(test_flush_discontinuity_and_new_caps_reset_the_history) {
  const Picture input = make_white_noise(15)(make_clean_frame(1));
  ElementHarness harness("cldenoise");
  const Picture first = harness.filter(input);
  const Picture later = filter_pan(harness, 3, make_white_noise(10));
  harness.flush();
  CHECK(harness.filter(input) == first);
  CHECK(filter_pan(harness, 3, make_white_noise(10)) == later);
  const Ref buffer = to_buffer(input);
  GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_DISCONT);
  CHECK_EQUAL(harness.push(buffer), GST_FLOW_OK);
  CHECK(harness.pull_picture() == first);
  Picture retagged = make_white_noise(5)(make_clean_frame(2));
  retagged.info.par_n = 2;
  harness.filter(retagged);
  CHECK(harness.filter(input) == first);
}

TEST(test_each_field_has_its_own_history) {
  std::array noises{make_white_noise(5), make_white_noise(20)};
  ElementHarness interlaced("cldenoise");
  std::array<ElementHarness, 2> separate{ElementHarness("cldenoise"), ElementHarness("cldenoise")};
  for (int i = 0; i < 4; ++i) {
    const std::array fields{noises[0](make_clean_frame(i)), noises[1](make_clean_frame(500 - i))};
    const std::array expected{separate[0].filter(fields[0]), separate[1].filter(fields[1])};
    const auto weave_fields = [](const std::array<Picture, 2>& pair) {
      Picture frame(kFormat, {kSize.width, 2 * kSize.height});
      frame.info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
      return frame.fill(
          [&](int c, int x, int y) { return pair.at(y % 2).components[c].at(x, y / 2); });
    };
    CHECK_PICTURE(interlaced.filter(weave_fields(fields)), unchanged(weave_fields(expected)));
  }
}

TEST(test_flat_frames_do_not_drift) {
  for (const char* description : {"cldenoise", "cldenoise sigma=30"}) {
    ElementHarness harness(description);
    for (const auto& [size, level] :
         {std::pair{Size{1, 1}, 77}, {Size{70, 40}, 0}, {Size{72, 40}, 255}, {Size{74, 40}, 131}}) {
      const Picture input = Picture(kFormat, size).fill([&](int, int, int) { return level; });
      for (int i = 0; i < 60; ++i) CHECK_PICTURE(harness.filter(input), unchanged(input));
      CHECK(std::isfinite(get_noise_sigma(harness.element())));
    }
  }
}

TEST(test_zero_strength_and_alpha_keep_their_samples) {
  for (const auto& [properties, format, kept] :
       {std::tuple{"strength=0", GST_VIDEO_FORMAT_P010_10LE, 0},
        {"chroma-strength=0", kFormat, 2},
        {"", GST_VIDEO_FORMAT_RGBA, 3}}) {
    const Picture input = make_white_noise(10)(make_clean_frame(0, format));
    const Picture output = ElementHarness(format_string("cldenoise %s", properties)).filter(input);
    CHECK(output.components[kept].samples == input.components[kept].samples && output != input);
  }
}

TEST(test_device_memory_is_constant_and_under_48_bytes_a_pixel) {
  const Layer& layer = Layer::install();
  const Environment host_memory("GST_CL_HOST_MEMORY", "copy");
  const Size size = is_long_run() ? kSize : Size{1280, 720};
  const Picture input(GST_VIDEO_FORMAT_NV12, size);
  ElementHarness harness("cldenoise");
  const auto measure_memory_after = [&](int frame_count) {
    for (int i = 0; i < frame_count; ++i) harness.filter_buffer(input);
    return layer.device_bytes.load();
  };
  const size_t bytes = measure_memory_after(5);
  CHECK(bytes <= size_t{48} * size.width * size.height);
  CHECK_EQUAL(measure_memory_after(is_long_run() ? 100'000 : 5), bytes);
}

}  // namespace
}  // namespace gstcl::test
