#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/check/check.hpp"
#include "tests/reference/scale_space.hpp"
#include "tests/support/features.hpp"

namespace gstcl::test {
namespace {

constexpr double kTwoPi = 2 * std::numbers::pi;

TEST(test_scale_space_views_match_reference) {
  Random random(1);
  ElementHarness harness("clsift");
  for (const GstVideoFormat format :
       {GST_VIDEO_FORMAT_GRAY16_LE, GST_VIDEO_FORMAT_BGRA, GST_VIDEO_FORMAT_NV12}) {
    const Picture input = spots(format, {131, 53}, random);
    for (const char* view : {"gaussian", "dog", "gradient"}) {
      for (int i = 0; i < 6; ++i) {
        const LevelView which{view, i / 2, random.between(0, 4), i % 2 == 1};
        harness.set("view", view);
        g_object_set(harness.element(), "view-octave", which.octave, "view-level", which.level,
                     "first-octave", -which.doubled, nullptr);
        CHECK_PICTURE(harness.filter(input, make_random_packing(random)), level_view(input, which));
      }
    }
  }
}

TEST(test_blob_position_scale_and_orientation) {
  Random random(2);
  ElementHarness harness("clsift");
  for (int i = 0; i < 12; ++i) {
    const double x = random.between(60.0, 70.0);
    const double y = random.between(60.0, 70.0);
    const double sigma = random.between(3.0, 7.0);
    const double angle = random.between(0.0, kTwoPi);
    const Picture input =
        Picture(GST_VIDEO_FORMAT_GRAY16_LE, {130, 130}).fill([&](int, int u, int v) {
          const double spot =
              std::exp(-(std::pow(u - x, 2) + std::pow(v - y, 2)) / (2 * sigma * sigma));
          return 32768 + (i % 2 ? 5000 : -5000) * spot +
                 300 * ((u - x) * std::cos(angle) + (v - y) * std::sin(angle));
        });
    g_object_set(harness.element(), "first-octave", -(i % 3 == 0), "contrast-threshold", 0.015,
                 nullptr);
    const auto points = find_features(harness, input).points;
    const auto found = std::ranges::find_if(points, [&](const GstCLKeypoint& point) {
      return std::hypot(point.x - x, point.y - y) < 0.15;
    });
    CHECK(found != points.end());
    // A difference of Gaussians represents the geometric mean of its two scales.
    CHECK(std::abs(found->sigma * std::exp2(1.0 / 6) / sigma - 1) < 0.05);
    CHECK(std::abs(std::remainder(found->angle - angle, kTwoPi)) < 0.25);
  }
}

TEST(test_flat_and_tiny_frames_have_no_keypoints) {
  Random random(3);
  ElementHarness harness("clsift contrast-threshold=0");
  for (const int first_octave : {0, -1}) {
    g_object_set(harness.element(), "first-octave", first_octave, nullptr);
    for (const Size size : {Size{1, 1}, {2, 300}, {300, 1}, {5, 5}}) {
      CHECK(find_features(harness, noise(GST_VIDEO_FORMAT_GRAY8, size, random)).points.empty());
    }
    const auto gray = [](int, int, int) { return 77; };
    CHECK(find_features(harness, Picture(GST_VIDEO_FORMAT_GRAY8, {601, 67}).fill(gray))
              .points.empty());
  }
}

TEST(test_keypoint_list_is_deterministic) {
  Random random(4);
  const Picture input = spots(GST_VIDEO_FORMAT_GRAY8, {400, 300}, random);
  ElementHarness harness("clsift");
  const Features first = find_features(harness, input);
  CHECK(first.points.size() > 200);
  CHECK(std::ranges::is_sorted(
      first.points, [](const auto& a, const auto& b) { return a.response > b.response; }));
  for (const Size size : {Size{700, 500}, {30, 20}, {400, 300}}) {
    find_features(harness, noise(GST_VIDEO_FORMAT_GRAY8, size, random));
    CHECK(find_features(harness, input, make_random_packing(random)) == first);
  }
}

TEST(test_max_features_keeps_strongest) {
  Random random(5);
  const auto lattice = [](int, int x, int y) {
    return 128 + 120 * std::sin(x * kTwoPi / 20) * std::sin(y * kTwoPi / 20);
  };
  for (const Picture& input : {spots(GST_VIDEO_FORMAT_GRAY8, {400, 300}, random),
                               Picture(GST_VIDEO_FORMAT_GRAY8, {400, 300}).fill(lattice)}) {
    ElementHarness harness("clsift contrast-threshold=0 max-features=100000");
    const Features all = find_features(harness, input);
    CHECK(all.points.size() > 500);
    for (const int limit : {1, 2, 77, 500}) {
      g_object_set(harness.element(), "max-features", limit, nullptr);
      CHECK(find_features(harness, input) == all.first(limit));
    }
  }
}

TEST(test_thresholds_select_subset) {
  Random random(6);
  const Picture input = spots(GST_VIDEO_FORMAT_GRAY8, {400, 300}, random);
  ElementHarness defaults("clsift");
  const auto all = find_features(defaults, input).points;
  for (const char* setting : {"contrast-threshold=0.1", "edge-threshold=2", "octaves=1"}) {
    ElementHarness harness(format_string("clsift %s", setting));
    const auto subset = find_features(harness, input).points;
    CHECK(!subset.empty() && subset.size() < all.size());
    for (const GstCLKeypoint& point : subset) {
      CHECK(std::ranges::any_of(all, [&](const auto& other) {
        return other.x == point.x && other.angle == point.angle;
      }));
    }
  }
}

TEST(test_extreme_settings_while_playing) {
  Random random(7);
  const Picture input = spots(GST_VIDEO_FORMAT_GRAY8, {200, 150}, random);
  ElementHarness harness("clsift contrast-threshold=0.01 view=dog view-octave=15 view-level=12");
  find_features(harness, input);
  for (const auto& [levels, sigma] : {std::pair{1, 4.5}, {10, 0.5}, {10, 4.5}, {1, 0.5}}) {
    g_object_set(harness.element(), "levels", levels, "sigma", sigma, nullptr);
    const auto points = find_features(harness, input).points;
    CHECK(!points.empty());
    for (const GstCLKeypoint& point : points)
      CHECK(point.x > 0 && point.x < 200 && point.sigma > sigma && point.angle <= kTwoPi + 1e-6);
  }
}

TEST(test_passthrough_and_message_equals_meta) {
  Random random(8);
  const Picture input = spots(GST_VIDEO_FORMAT_NV12, {200, 150}, random);
  ElementHarness harness("clsift post-messages=true");
  harness.send_caps(input.caps());
  const Ref buffer = to_buffer(input);
  GST_BUFFER_PTS(buffer.get()) = 5;
  CHECK_EQUAL(harness.push(buffer), GST_FLOW_OK);
  const Ref output = harness.pull();
  CHECK(gst_buffer_peek_memory(output.get(), 0) == gst_buffer_peek_memory(buffer.get(), 0));
  CHECK(!gst_buffer_get_cl_keypoint_meta(buffer.get()));
  const Ref message(gst_bus_pop_filtered(harness.bus(), GST_MESSAGE_ELEMENT));
  CHECK(gst_message_has_name(message.get(), "clsift"));
  guint64 timestamp = 0;
  guint count = 0;
  g_autoptr(GBytes) keypoints = nullptr;
  g_autoptr(GBytes) descriptors = nullptr;
  CHECK(gst_structure_get(gst_message_get_structure(message.get()), "timestamp", G_TYPE_UINT64,
                          &timestamp, "count", G_TYPE_UINT, &count, "keypoints", G_TYPE_BYTES,
                          &keypoints, "descriptors", G_TYPE_BYTES, &descriptors, nullptr));
  const Features posted(keypoints, descriptors);
  CHECK(timestamp == 5 && count > 20 && count == posted.points.size());
  CHECK(posted == read_features(output.get()));
}

// The geometry suite checks the positions.
TEST(test_scaling_keeps_descriptors_and_scales_sigma) {
  Random random(9);
  const Picture input = spots(GST_VIDEO_FORMAT_GRAY8, {200, 150}, random);
  ElementHarness unscaled("clsift");
  const Features original = find_features(unscaled, input);
  CHECK(!original.points.empty());
  for (const char* chain :
       {"clsift ! clpyrdown",
        "clsift ! clpyrup ! videoscale ! capsfilter caps=video/x-raw,width=100,height=75"}) {
    ElementHarness harness(chain);
    const Features scaled = find_features(harness, input);
    CHECK(scaled.descriptors == original.descriptors);
    for (size_t i = 0; i < scaled.points.size(); ++i)
      CHECK(scaled.points[i].sigma == original.points[i].sigma / 2);
  }
}

TEST(test_meta_survives_copy_and_conversion) {
  Random random(12);
  const Picture input = spots(GST_VIDEO_FORMAT_GRAY8, {200, 150}, random);
  ElementHarness harness("clsift");
  const Ref output = harness.filter_buffer(input);
  const Features expected = read_features(output.get());
  CHECK(read_features(Ref(gst_buffer_copy_deep(output.get())).get()) == expected);
  ElementHarness converter("clsift ! videoconvert ! capsfilter caps=video/x-raw,format=RGB");
  CHECK(find_features(converter, input) == expected);
}

TEST(test_encoded_buffer_references_no_list_or_frame) {
  Random random(13);
  const Picture input = spots(GST_VIDEO_FORMAT_NV12, {64, 48}, random);
  ElementHarness harness("clsift ! x264enc tune=zerolatency");
  harness.send_caps(input.caps());
  // This reference makes clsift attach its meta to a copy, which has a parent buffer meta.
  const Ref frame = to_buffer(input);
  CHECK_EQUAL(harness.push(frame), GST_FLOW_OK);
  const Ref encoded = harness.pull();
  CHECK(!gst_buffer_get_cl_keypoint_meta(encoded.get()));
  CHECK(!gst_buffer_get_parent_buffer_meta(encoded.get()));
}

TEST(test_list_capacity_follows_frame_size) {
  Random random(14);
  ElementHarness harness("clsift contrast-threshold=0 edge-threshold=10000");
  const Ref output = harness.filter_buffer(spots(GST_VIDEO_FORMAT_GRAY8, {64, 48}, random));
  const GstCLKeypointMeta* meta = gst_buffer_get_cl_keypoint_meta(output.get());
  CHECK(gst_buffer_get_size(meta->list) < 100'000);
  const size_t keypoint_count = read_features(output.get()).points.size();
  CHECK(keypoint_count > 0 && keypoint_count < meta->capacity / 4);
}

TEST(test_second_element_replaces_meta) {
  Random random(10);
  ElementHarness harness("clsift ! clsift max-features=3");
  CHECK_EQUAL(
      find_features(harness, spots(GST_VIDEO_FORMAT_GRAY8, {200, 150}, random)).points.size(), 3);
}

TEST(test_keypoints_view_draws_only_circles) {
  Random random(11);
  const Picture input = spots(GST_VIDEO_FORMAT_BGRA, {200, 150}, random);
  ElementHarness harness("clsift view=keypoints max-features=10");
  const Ref buffer = harness.filter_buffer(input);
  const Picture output = from_buffer(buffer.get(), harness.output_caps().get());
  const auto points = read_features(buffer.get()).points;
  const auto is_marked = [&](double x, double y) {
    return output.components[1].at(std::lround(x), std::lround(y)) == 255;
  };
  for (const GstCLKeypoint& point : points) CHECK(is_marked(point.x, point.y));
  CHECK_PICTURE(
      output, {input.format(), input.size(),
               [&](int c, int x, int y) {
                 const bool is_near = std::ranges::any_of(points, [&](const GstCLKeypoint& point) {
                   return std::hypot(x - point.x, y - point.y) < 2 * point.sigma + 1;
                 });
                 return is_near && is_marked(x, y) ? c % 2 * 255 : input.components[c].at(x, y);
               },
               true});
}

}  // namespace
}  // namespace gstcl::test
