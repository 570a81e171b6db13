#include "matching.hpp"

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

namespace {

constexpr double kRatio = 0.8;
constexpr double kTolerancePixels = 3;
constexpr size_t kMinInlierCount = 12;
constexpr int kIterationCount = 500;

struct Match {
  Point from;
  Point to;
};

int squared_distance(const guint8* a, const guint8* b) {
  int sum = 0;
  for (int i = 0; i < GST_CL_DESCRIPTOR_SIZE; ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

// Lowe's ratio test: keep a match only if the second best is much more distant.
std::vector<Match> match_features(const Features& picture, const Features& scene) {
  std::vector<Match> matches;
  for (size_t j = 0; j < scene.points().size(); ++j) {
    std::array<std::pair<int, size_t>, 2> best{{{G_MAXINT, 0}, {G_MAXINT, 0}}};
    for (size_t i = 0; i < picture.points().size(); ++i) {
      best[1] =
          std::min(best[1], {squared_distance(picture.descriptor(i), scene.descriptor(j)), i});
      if (best[1] < best[0]) std::swap(best[0], best[1]);
    }
    if (best[0].first >= kRatio * kRatio * best[1].first) continue;
    const GstCLKeypoint& from = picture.points()[best[0].second];
    matches.push_back({{from.x, from.y}, {scene.points()[j].x, scene.points()[j].y}});
  }
  return matches;
}

// By least squares. Degenerate matches give non-finite coefficients.
Homography fit_homography(std::span<const Match> matches) {
  using Row = std::array<double, 9>;
  std::array<Row, 8> system{};
  for (const auto& [from, to] : matches) {
    for (const Row& row : {Row{from.x, from.y, 1, 0, 0, 0, -to.x * from.x, -to.x * from.y, to.x},
                           Row{0, 0, 0, from.x, from.y, 1, -to.y * from.x, -to.y * from.y, to.y}}) {
      for (size_t i = 0; i < 8 * 9; ++i) system[i / 9][i % 9] += row[i / 9] * row[i % 9];
    }
  }
  for (size_t pivot = 0; pivot < 8; ++pivot) {
    for (size_t row = 0; row < 8; ++row) {
      const double multiplier = row == pivot ? 0 : system[row][pivot] / system[pivot][pivot];
      for (size_t i = 0; i < 9; ++i) system[row][i] -= multiplier * system[pivot][i];
    }
  }
  Homography homography{};
  for (size_t i = 0; i < 8; ++i) homography.coefficients[i] = system[i][8] / system[i][i];
  return homography;
}

}  // namespace

Features::Features(GstBuffer* buffer) {
  g_autoptr(GError) error = nullptr;
  if (!gst_cl_keypoint_meta_read(gst_buffer_get_cl_keypoint_meta(buffer), &keypoints_,
                                 &descriptors_, &error)) {
    g_printerr("%s\n", error->message);
    std::exit(1);
  }
}

Features::~Features() {
  g_bytes_unref(keypoints_);
  g_bytes_unref(descriptors_);
}

std::span<const GstCLKeypoint> Features::points() const {
  return {static_cast<const GstCLKeypoint*>(g_bytes_get_data(keypoints_, nullptr)),
          g_bytes_get_size(keypoints_) / sizeof(GstCLKeypoint)};
}

const guint8* Features::descriptor(size_t index) const {
  return static_cast<const guint8*>(g_bytes_get_data(descriptors_, nullptr)) +
         index * GST_CL_DESCRIPTOR_SIZE;
}

Point Homography::operator()(Point point) const {
  const auto& [a, b, c, d, e, f, g, h] = coefficients;
  const double depth = g * point.x + h * point.y + 1;
  return {(a * point.x + b * point.y + c) / depth, (d * point.x + e * point.y + f) / depth};
}

// RANSAC: the homography of four matches that has the most inliers, refitted to those inliers.
std::optional<Homography> find_homography(const Features& picture, const Features& scene) {
  const std::vector<Match> matches = match_features(picture, scene);
  std::mt19937 random(1);
  std::vector<Match> best_inliers;
  for (int attempt = 0; attempt < kIterationCount && matches.size() >= kMinInlierCount; ++attempt) {
    std::array<Match, 4> sample{};
    std::ranges::sample(matches, sample.begin(), sample.size(), random);
    const Homography homography = fit_homography(sample);
    std::vector<Match> inliers;
    std::ranges::copy_if(matches, std::back_inserter(inliers), [&](const Match& match) {
      const Point projected = homography(match.from);
      return std::hypot(projected.x - match.to.x, projected.y - match.to.y) < kTolerancePixels;
    });
    if (inliers.size() > best_inliers.size()) best_inliers = inliers;
  }
  return best_inliers.size() >= kMinInlierCount ? std::optional(fit_homography(best_inliers))
                                                : std::nullopt;
}
