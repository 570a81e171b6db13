// How well clsift's keypoints match between two views of a picture, compared with OpenCV's.
#include <algorithm>
#include <map>
#include <opencv2/features2d.hpp>
#include <opencv2/imgproc.hpp>

#include "tests/check/check.hpp"
#include "tests/support/features.hpp"
#include "tests/support/pipeline.hpp"

namespace gstcl::test {
namespace {

cv::Mat to_mat(const Picture& picture) {
  cv::Mat bytes;
  cv::Mat(picture.components[0].samples).reshape(1, picture.info.height).convertTo(bytes, CV_8U);
  return bytes;
}

Picture to_picture(const cv::Mat& bytes) {
  return Picture(GST_VIDEO_FORMAT_GRAY8, {bytes.cols, bytes.rows}).fill([&](int, int x, int y) {
    return bytes.at<uchar>(y, x);
  });
}

struct FeatureSet {
  std::vector<cv::KeyPoint> points;
  cv::Mat descriptors;
};

FeatureSet detect_with_opencv(const cv::Mat& picture) {
  FeatureSet found;
  cv::SIFT::create()->detectAndCompute(picture, cv::noArray(), found.points, found.descriptors);
  return found;
}

FeatureSet detect_with_element(ElementHarness& harness, const cv::Mat& picture) {
  const Features features = find_features(harness, to_picture(picture));
  FeatureSet found;
  for (const GstCLKeypoint& point : features.points) {
    found.points.emplace_back(point.x, point.y, 2 * point.sigma, point.angle * 180 / CV_PI,
                              point.response);
  }
  cv::Mat(features.descriptors)
      .reshape(1, static_cast<int>(found.points.size()))
      .convertTo(found.descriptors, CV_32F);
  return found;
}

struct Score {
  int matches = 0;
  int correct = 0;

  void add(const FeatureSet& from, const FeatureSet& to, const cv::Matx33d& homography) {
    std::vector<std::vector<cv::DMatch>> nearest;
    cv::BFMatcher().knnMatch(from.descriptors, to.descriptors, nearest, 2);
    for (const auto& neighbors : nearest) {
      if (neighbors[0].distance >= 0.8 * neighbors[1].distance) continue;
      std::vector<cv::Point2f> projected;
      cv::perspectiveTransform(std::vector{from.points[neighbors[0].queryIdx].pt}, projected,
                               homography);
      ++matches;
      correct += cv::norm(projected[0] - to.points[neighbors[0].trainIdx].pt) <= 3;
    }
  }
  void operator+=(const Score& other) {
    matches += other.matches;
    correct += other.correct;
  }
  double precision() const { return static_cast<double>(correct) / matches; }
};

void print_scores(const char* kind, const Score& clsift_result, const Score& opencv_result) {
  g_print("%s: %d correct at %.2f%%; OpenCV %d at %.2f%%\n", kind, clsift_result.correct,
          100 * clsift_result.precision(), opencv_result.correct, 100 * opencv_result.precision());
}

struct Distortion {
  const char* kind;
  double degrees = 0;
  double scale = 1;
  double tilt = 0;
  double noise = 0;
  int jpeg_quality = 0;

  cv::Matx33d homography(cv::Size size) const {
    const double x = size.width / 2.0;
    const double y = size.height / 2.0;
    const double c = scale * std::cos(degrees * CV_PI / 180);
    const double s = scale * std::sin(degrees * CV_PI / 180);
    return cv::Matx33d(1, 0, x, 0, 1, y, 0, 0, 1) *
           cv::Matx33d(c, -s, 0, s, c, 0, tilt / x, tilt / y / 2, 1) *
           cv::Matx33d(1, 0, -x, 0, 1, -y, 0, 0, 1);
  }

  cv::Mat apply(const cv::Mat& picture) const {
    cv::Mat distorted;
    cv::warpPerspective(picture, distorted, homography(picture.size()), picture.size());
    cv::Mat noise_samples(picture.size(), CV_32F);
    cv::RNG(1).fill(noise_samples, cv::RNG::NORMAL, 0, noise);
    cv::add(distorted, noise_samples, distorted, cv::noArray(), CV_8U);
    if (jpeg_quality == 0) return distorted;
    return to_mat(ElementHarness(format_string("jpegenc quality=%d ! jpegdec", jpeg_quality))
                      .filter(to_picture(distorted)));
  }
};

const std::vector<Distortion> kDistortions{{"rotation", 15},
                                           {"rotation", 45},
                                           {"rotation", 160},
                                           {"scaling", 0, 0.5},
                                           {"scaling", 0, 0.75},
                                           {"scaling", 0, 1.6},
                                           {"perspective", 0, 1, 0.15},
                                           {"perspective", 20, 0.9, -0.3},
                                           {.kind = "noise", .noise = 5},
                                           {.kind = "noise", .noise = 15},
                                           {.kind = "JPEG", .jpeg_quality = 50},
                                           {.kind = "JPEG", .jpeg_quality = 15}};

void compare_matching(const std::vector<cv::Mat>& pictures) {
  ElementHarness harness("clsift first-octave=-1");
  std::map<std::string, std::pair<Score, Score>> scores;
  for (const cv::Mat& picture : pictures) {
    const FeatureSet clsift_result = detect_with_element(harness, picture);
    const FeatureSet opencv_result = detect_with_opencv(picture);
    for (const Distortion& distortion : kDistortions) {
      const cv::Mat distorted = distortion.apply(picture);
      const cv::Matx33d homography = distortion.homography(picture.size());
      auto& [clsift_score, opencv_score] = scores[distortion.kind];
      clsift_score.add(clsift_result, detect_with_element(harness, distorted), homography);
      opencv_score.add(opencv_result, detect_with_opencv(distorted), homography);
    }
  }
  Score clsift_result;
  Score opencv_result;
  for (const auto& [kind, score_pair] : scores) {
    print_scores(kind.c_str(), score_pair.first, score_pair.second);
    CHECK(score_pair.first.correct >= 0.95 * score_pair.second.correct);
    clsift_result += score_pair.first;
    opencv_result += score_pair.second;
  }
  print_scores("all", clsift_result, opencv_result);
  CHECK(clsift_result.precision() >= opencv_result.precision());
}

TEST(test_video_matching_against_opencv) {
  const auto clip = find_shared_file("photos/bottle-detection.mp4");
  if (!clip) return;
  const Pipeline decoder(
      "filesrc name=file ! decodebin ! videoconvert ! video/x-raw,format=GRAY8 ! appsink name=sink "
      "sync=false max-buffers=2");
  g_object_set(decoder.element("file"), "location", clip->c_str(), nullptr);
  decoder.play();
  std::vector<cv::Mat> frames;
  for (int i = 0; i < 1000; ++i) {
    const Ref sample = decoder.pull("sink");
    if (i % 250 == 100) frames.push_back(to_mat(read_picture(sample)));
  }
  compare_matching(frames);
}

TEST(test_photo_matching_against_opencv) {
  std::vector<cv::Mat> photos;
  for (const char* name : {"astronaut.png", "chelsea.png", "coffee.png", "rocket.jpg"}) {
    const auto path = find_shared_file(std::string("photos/") + name);
    if (!path) return;
    photos.push_back(to_mat(load_picture(*path, GST_VIDEO_FORMAT_GRAY8)));
  }
  compare_matching(photos);
}

TEST(test_keypoints_and_descriptors_match_opencv) {
  Random random(1);
  const cv::Mat picture = to_mat(spots(GST_VIDEO_FORMAT_GRAY8, {400, 300}, random));
  ElementHarness harness("clsift first-octave=-1");
  const FeatureSet clsift_result = detect_with_element(harness, picture);
  const FeatureSet opencv_result = detect_with_opencv(picture);
  std::vector<cv::DMatch> nearest;
  cv::BFMatcher().match(opencv_result.descriptors, clsift_result.descriptors, nearest);
  const auto match_count = std::ranges::count_if(nearest, [&](const cv::DMatch& match) {
    const cv::KeyPoint& clsift_point = clsift_result.points[match.trainIdx];
    const cv::KeyPoint& other = opencv_result.points[match.queryIdx];
    // OpenCV's doubled frame is offset by 0.25 pixels. Descriptors have an L2 norm of 512.
    return cv::norm(clsift_point.pt - other.pt + cv::Point2f(0.25, 0.25)) <
               0.1 * clsift_point.size &&
           std::abs(clsift_point.size / other.size - 1) < 0.05 &&
           std::abs(std::remainder(clsift_point.angle - other.angle, 360)) < 8 &&
           match.distance < 150;
  });
  g_print("%td of OpenCV's %zu keypoints are among our %zu\n", match_count,
          opencv_result.points.size(), clsift_result.points.size());
  CHECK(match_count > 0.8 * std::max(opencv_result.points.size(), clsift_result.points.size()));
}

}  // namespace
}  // namespace gstcl::test
