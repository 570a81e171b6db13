// The input frames of gst-cl-check, and the comparison of its output frames.
#pragma once

#include <array>

#include "gst/support/ref.hpp"
#include "gst/support/result.hpp"

namespace gstcl::check {

using Color = std::array<int, 3>;

// The pixel at `x` in the top row of an 8-bit frame, as R, G and B or as Y, U and V.
struct KnownPixel {
  int x;
  Color color;
};

// An RGBA frame of blobs and noise. Its top 16 rows have the color (200, 100, 50) left of x = 32,
// and (40, 60, 220) from there on, so that a filter's result there can be computed by hand.
Ref<GstSample> make_test_frame(int width, int height);

Status check_pixel(GstSample* frame, const KnownPixel& expected);
// `tolerance` is in codes of the format.
Status compare_pixels(GstSample* actual, GstSample* expected, int tolerance);
// Succeeds if neither frame has a keypoint meta.
Status compare_keypoints(GstSample* actual, GstSample* expected);

inline Error make_failure(std::string message) {
  return {GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED, std::move(message)};
}

}  // namespace gstcl::check
