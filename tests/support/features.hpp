// The keypoints that leave clsift.
#pragma once

#include <gst/cl/gstcl.h>

#include "tests/support/element_harness.hpp"

namespace gstcl::test {

struct Features {
  Features() = default;
  Features(GBytes* keypoint_bytes, GBytes* descriptor_bytes);
  bool operator==(const Features& other) const;
  Features first(size_t count) const;

  std::vector<GstCLKeypoint> points;
  std::vector<guint8> descriptors;
};

Features read_features(GstBuffer* buffer);
Features find_features(ElementHarness& harness, const Picture& picture, Packing packing = {});

}  // namespace gstcl::test
