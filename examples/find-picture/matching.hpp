// Finds the position of one picture in another, from their keypoints.
#pragma once

#include <gst/cl/gstcl.h>

#include <array>
#include <optional>
#include <span>

struct Point {
  double x;
  double y;
};

// The keypoints of a buffer that has passed clsift.
class Features {
 public:
  explicit Features(GstBuffer* buffer);
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;
  ~Features();

  std::span<const GstCLKeypoint> points() const;
  const guint8* descriptor(size_t index) const;

 private:
  GBytes* keypoints_ = nullptr;
  GBytes* descriptors_ = nullptr;
};

// A perspective transform. Its ninth coefficient is 1.
struct Homography {
  Point operator()(Point point) const;

  std::array<double, 8> coefficients;
};

// Empty if there are too few inliers.
std::optional<Homography> find_homography(const Features& picture, const Features& scene);
