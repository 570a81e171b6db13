#include "tests/check/check.hpp"
#include "tests/reference/spatial.hpp"
#include "tests/support/pipeline.hpp"

#ifdef HAVE_OPENCV
#include <opencv2/imgproc.hpp>
#endif

namespace gstcl::test {
namespace {

TEST(test_pyrup_random_sizes_and_packings) {
  Random random(1);
  ElementHarness harness("clpyrup");
  for (const GstVideoFormat format : kPlaneFormats) {
    for (const Size size : make_test_sizes(random)) {
      const Picture input = noise(format, size, random);
      CHECK_PICTURE(harness.filter(input, make_random_packing(random)), pyr_up(input));
    }
  }
}

TEST(test_pyrup_levels_change_while_playing) {
  Random random(2);
  ElementHarness harness("clpyrup");
  for (const GstVideoFormat format : {GST_VIDEO_FORMAT_RGBA, GST_VIDEO_FORMAT_NV12}) {
    const Picture input = noise(format, {13, 7}, random);
    for (const int levels : {2, 1, 4, 3}) {
      harness.set("levels", std::to_string(levels));
      Picture expected = input;
      for (int i = 0; i < levels; ++i) expected = pyr_up(expected).render();
      CHECK_PICTURE(harness.filter(input), unchanged(expected));
    }
  }
}

TEST(test_pyrup_size_negotiation_and_limit) {
  CHECK(Pipeline("videotestsrc num-buffers=1 ! clpyrup levels=2 ! video/x-raw,width=200,height=100 "
                 "! fakesink")
            .run()
            .empty());
  ElementHarness harness("clpyrup");
  const Picture input(GST_VIDEO_FORMAT_GRAY8, {8193, 1});
  harness.send_caps(input.caps());
  CHECK_EQUAL(harness.push(to_buffer(input)), GST_FLOW_NOT_NEGOTIATED);
}

#ifdef HAVE_OPENCV
TEST(test_pyrup_equals_opencv) {
  Random random(3);
  ElementHarness harness("clpyrup");
  for (const Size size : make_test_sizes(random)) {
    const Picture input = noise(GST_VIDEO_FORMAT_GRAY16_LE, size, random);
    cv::Mat_<guint16> expected;
    cv::pyrUp(cv::Mat(input.components[0].samples).reshape(1, size.height), expected);
    CHECK_PICTURE(harness.filter(input), {input.format(),
                                          {expected.cols, expected.rows},
                                          [&](int, int x, int y) { return expected(y, x); },
                                          true});
  }
}
#endif

}  // namespace
}  // namespace gstcl::test
