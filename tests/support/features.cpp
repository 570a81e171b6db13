#include "tests/support/features.hpp"

#include <algorithm>

namespace gstcl::test {
namespace {

template <class T>
std::vector<T> items_in(GBytes* bytes) {
  gsize size = 0;
  const auto* first = static_cast<const T*>(g_bytes_get_data(bytes, &size));
  return {first, first + size / sizeof(T)};
}

}  // namespace

Features::Features(GBytes* keypoint_bytes, GBytes* descriptor_bytes)
    : points(items_in<GstCLKeypoint>(keypoint_bytes)),
      descriptors(items_in<guint8>(descriptor_bytes)) {}

bool Features::operator==(const Features& other) const {
  const auto same = [](const GstCLKeypoint& a, const GstCLKeypoint& b) {
    return a.x == b.x && a.y == b.y && a.sigma == b.sigma && a.angle == b.angle &&
           a.response == b.response;
  };
  return descriptors == other.descriptors && std::ranges::equal(points, other.points, same);
}

Features Features::first(size_t count) const {
  Features head = *this;
  head.points.resize(count);
  head.descriptors.resize(count * GST_CL_DESCRIPTOR_SIZE);
  return head;
}

Features read_features(GstBuffer* buffer) {
  g_assert_cmpuint(gst_buffer_get_n_meta(buffer, GST_CL_KEYPOINT_META_API_TYPE), ==, 1);
  g_autoptr(GBytes) keypoints = nullptr;
  g_autoptr(GBytes) descriptors = nullptr;
  g_assert_true(gst_cl_keypoint_meta_read(gst_buffer_get_cl_keypoint_meta(buffer), &keypoints,
                                          &descriptors, nullptr));
  return {keypoints, descriptors};
}

Features find_features(ElementHarness& harness, const Picture& picture, Packing packing) {
  return read_features(harness.filter_buffer(picture, packing).get());
}

}  // namespace gstcl::test
