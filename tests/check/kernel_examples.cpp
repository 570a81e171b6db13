// The functions in examples/kernels.
#include <algorithm>
#include <cmath>

#ifdef HAVE_OPENCV
#include <opencv2/calib3d.hpp>
#endif

#include "tests/check/check.hpp"
#include "tests/reference/color.hpp"
#include "tests/reference/lens.hpp"

namespace gstcl::test {
namespace {

std::string describe_example(const char* name, const std::string& parameters = "p") {
  return format_string("clkernel location=\"%s/examples/kernels/%s.cl\" parameters=%s",
                       g_getenv("CLFILTERS_SOURCE"), name, parameters.c_str());
}

int read_clamped(const Picture& picture, int c, int x, int y) {
  return picture.components[c].at(std::clamp(x, 0, picture.info.width - 1),
                                  std::clamp(y, 0, picture.info.height - 1));
}

TEST(test_adjust_matches_its_formula) {
  Random random(1);
  const Picture input = scene(GST_VIDEO_FORMAT_NV12, {70, 22}, random);
  ElementHarness harness(describe_example("adjust"));
  CHECK_PICTURE(harness.filter(input), graded(input, std::identity()));
  harness.set("parameters", "p,brightness=0.1,contrast=1.2,saturation=0.5,gamma=0.8");
  CHECK_PICTURE(harness.filter(input), graded(input, [](Rgba color) {
                  for (double& level : color) level = (level + 0.1 - 0.5) * 1.2 + 0.5;
                  const double luma = grayscale(color)[0];
                  for (double& level : color)
                    level = std::pow(std::max((level + luma) / 2, 0.0), 1 / 0.8);
                  return color;
                }));
}

TEST(test_chroma_key_removes_only_the_key_color) {
  // The key, the key in shadow, a skin tone, white, and a color halfway through the soft edge.
  constexpr std::array<std::array<int, 4>, 5> kColors{{{0, 176, 64, 255},
                                                       {0, 120, 45, 255},
                                                       {224, 172, 140, 200},
                                                       {255, 255, 255, 255},
                                                       {100, 176, 128, 255}}};
  Picture input(GST_VIDEO_FORMAT_RGBA, {kColors.size(), 1});
  input.fill([&](int c, int x, int) { return kColors.at(x).at(c); });
  const Picture output = ElementHarness(describe_example("chroma-key")).filter(input);
  for (int c = 0; c < 4; ++c) {
    for (const int x : {2, 3}) CHECK_EQUAL(output.components[c].at(x, 0), kColors.at(x).at(c));
  }
  const Component& alpha = output.components[3];
  CHECK(alpha.at(0, 0) == 0 && alpha.at(1, 0) == 0);
  CHECK(alpha.at(4, 0) > 64 && alpha.at(4, 0) < 192);
  // Half of the green cast is gone.
  CHECK(std::abs(output.components[1].at(4, 0) - output.components[0].at(4, 0) - 38) <= 2);
}

TEST(test_lens_matches_both_camera_models) {
  Random random(2);
  const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {161, 90}, random);
  ElementHarness harness(describe_example("lens"));
  CHECK_PICTURE(harness.filter(input), unchanged(input));
  Lens lens = make_wide_angle_lens(input.size());
  for (const auto& [k1, is_fisheye] : {std::pair{-0.28, false}, {0.4, false}, {0.1, true}}) {
    lens.coefficients[0] = k1;
    lens.is_fisheye = is_fisheye;
    harness.set("parameters", lens.format_parameters());
    CHECK_PICTURE(harness.filter(input), correct_lens(input, lens));
  }
}

TEST(test_lens_matches_opencv) {
#ifdef HAVE_OPENCV
  Random random(3);
  const Picture input = scene(GST_VIDEO_FORMAT_GRAY8, {320, 180}, random);
  const cv::Mat source = cv::Mat(input.components[0].samples).reshape(1, input.info.height);
  Lens lens = make_wide_angle_lens(input.size());
  lens.coefficients[0] = 0.2;
  const auto [fx, fy, cx, cy] = lens.camera;
  const cv::Matx33d camera(fx, 0, cx, 0, fy, cy, 0, 0, 1);
  const auto& k = lens.coefficients;
  for (const bool is_fisheye : {false, true}) {
    lens.is_fisheye = is_fisheye;
    cv::Mat result;
    if (is_fisheye) {
      cv::fisheye::undistortImage(source, result, camera, cv::Vec4d(k[0], k[1], k[4], k[5]),
                                  camera);
    } else {
      cv::undistort(source, result, camera, k);
    }
    const Picture expected =
        Picture(input).fill([&](int, int x, int y) { return result.at<guint16>(y, x); });
    CHECK(measure_psnr(
              ElementHarness(describe_example("lens", lens.format_parameters())).filter(input),
              expected) > 45);
  }
#else
  skip_test(SkipKind::kMissingDependency, "OpenCV is not installed");
#endif
}

TEST(test_pixelate_changes_only_its_rectangle) {
  Random random(4);
  const Picture input = noise(GST_VIDEO_FORMAT_GRAY8, {50, 30}, random);
  const auto sample = [&](int c, int x, int y) -> double {
    if (x < 5 || x >= 35 || y < 3 || y >= 19) return input.components[c].at(x, y);
    double sum = 0;
    for (const int dx : {2, 6}) {
      for (const int dy : {2, 6})
        sum += read_clamped(input, c, x - (x - 5) % 8 + dx, y - (y - 3) % 8 + dy);
    }
    return sum / 4;
  };
  CHECK_PICTURE(ElementHarness(describe_example("pixelate", "p,x=5,y=3,width=30,height=16,size=8"))
                    .filter(input),
                {input.format(), input.size(), sample});
}

TEST(test_unsharp_matches_its_formula) {
  Random random(5);
  const Picture input = scene(GST_VIDEO_FORMAT_GRAY8, {50, 30}, random);
  const auto sample = [&](int c, int x, int y) {
    double detail = input.components[c].at(x, y);
    for (const int dx : {-1, 0, 1}) {
      for (const int dy : {-1, 0, 1})
        detail -=
            read_clamped(input, c, x + dx, y + dy) * (2 - std::abs(dx)) * (2 - std::abs(dy)) / 16.0;
    }
    return input.components[c].at(x, y) +
           1.5 * std::copysign(std::max(std::abs(detail) - 0.02 * 255, 0.0), detail);
  };
  CHECK_PICTURE(
      ElementHarness(describe_example("unsharp", "p,amount=1.5,threshold=0.02")).filter(input),
      {input.format(), input.size(), sample});
}

}  // namespace
}  // namespace gstcl::test
