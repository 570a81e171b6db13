// Shapes, sample positions and positions in metas, measured in the output picture.
#include <algorithm>
#include <cmath>

#include "tests/check/check.hpp"
#include "tests/support/features.hpp"

namespace gstcl::test {
namespace {

// Pixel centres are at integer coordinates.
struct Point {
  double x;
  double y;
};

double evaluate_blob(Point point, Point centre, double sigma) {
  return 220 *
         std::exp(-std::pow(std::hypot(point.x - centre.x, point.y - centre.y) / sigma, 2) / 2);
}

Picture make_blob(Size size, Point centre, double sigma) {
  return Picture(GST_VIDEO_FORMAT_GRAY8, size).fill([&](int, int x, int y) {
    return evaluate_blob({1.0 * x, 1.0 * y}, centre, sigma);
  });
}

// Of all rows, or of every second row from `field_parity`.
Point find_centroid(const Component& component, std::optional<int> field_parity = {}) {
  Point moment{};
  double total = 0;
  for (int y = field_parity.value_or(0); y < component.size.height; y += field_parity ? 2 : 1) {
    for (int x = 0; x < component.size.width; ++x) {
      moment = {moment.x + x * component.at(x, y), moment.y + y * component.at(x, y)};
      total += component.at(x, y);
    }
  }
  return {moment.x / total, moment.y / total};
}

void check_near(Point actual, Point expected, double tolerance) {
  CHECK_THAT(std::hypot(actual.x - expected.x, actual.y - expected.y) <= tolerance,
             format_string("the position is (%.3f, %.3f), not (%.3f, %.3f)", actual.x, actual.y,
                           expected.x, expected.y));
}

struct Rectangle {
  int x;
  int y;
  int width;
  int height;
};

// Of the samples above mid-gray.
Rectangle find_bounding_box(const Component& component) {
  int left = component.size.width;
  int top = component.size.height;
  int right = 0;
  int bottom = 0;
  for (int y = 0; y < component.size.height; ++y) {
    for (int x = 0; x < component.size.width; ++x) {
      if (component.at(x, y) < 128) continue;
      std::tie(left, top) = std::pair(std::min(left, x), std::min(top, y));
      std::tie(right, bottom) = std::pair(std::max(right, x + 1), y + 1);
    }
  }
  return {left, top, right - left, bottom - top};
}

// The position in luma pixels of a 4:2:0 chroma sample.
Point locate_chroma(Point sample, GstVideoChromaSite site) {
  return {2 * sample.x + (site & GST_VIDEO_CHROMA_SITE_H_COSITED ? 0 : 0.5),
          2 * sample.y + (site & GST_VIDEO_CHROMA_SITE_V_COSITED ? 0 : 0.5)};
}

TEST(test_anamorphic_circle_stays_round) {
  Picture input(GST_VIDEO_FORMAT_I420, {720, 576});
  std::tie(input.info.par_n, input.info.par_d) = std::pair(64, 45);
  input.fill(
      [](int, int x, int y) { return std::hypot((x - 360) * 64.0 / 45, y - 288) < 200 ? 255 : 0; });
  for (const auto& [fields, expected_width] : {std::pair{"pixel-aspect-ratio=1/1", 512},
                                               {"pixel-aspect-ratio=1/1,width=360", 360},
                                               {"pixel-aspect-ratio=1/1,height=576", 1024},
                                               {"width=360,height=360", 360}}) {
    note_context(fields);
    ElementHarness harness("clfedresize");
    harness.accept(format_string("video/x-raw,%s", fields));
    const Picture output = harness.filter(input);
    CHECK_EQUAL(output.info.width, expected_width);
    const Rectangle circle = find_bounding_box(output.components[0]);
    CHECK(std::abs(1.0 * circle.width * output.info.par_n / output.info.par_d - circle.height) < 2);
  }
}

TEST(test_derived_dimension_is_multiple_of_subsampling) {
  struct Case {
    GstVideoFormat format;
    Size input_size;
    bool is_interlaced;
    const char* downstream_fields;
    Size expected_size;
  };
  for (const Case& test_case : {
           Case{GST_VIDEO_FORMAT_I420, {1920, 1080}, false, "height=480", {854, 480}},
           {GST_VIDEO_FORMAT_GRAY8, {1920, 1080}, false, "height=480", {853, 480}},
           {GST_VIDEO_FORMAT_I420, {1920, 1080}, false, "height=480,width=[1,853]", {852, 480}},
           {GST_VIDEO_FORMAT_I420, {1920, 1080}, false, "height=480,width=853", {853, 480}},
           {GST_VIDEO_FORMAT_I420, {1920, 1080}, true, "width=480", {480, 272}},
           {GST_VIDEO_FORMAT_I420, {854, 480}, false, "height=240", {428, 240}},
           {GST_VIDEO_FORMAT_I420, {854, 480}, false, "format=I420", {427, 240}},
       }) {
    note_context(test_case.downstream_fields);
    Picture input(test_case.format, test_case.input_size);
    if (test_case.is_interlaced) input.info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    ElementHarness harness("clfedresize");
    harness.accept(format_string("video/x-raw,%s", test_case.downstream_fields));
    const GstVideoInfo info = harness.filter(input).info;
    CHECK_EQUAL(info.width, test_case.expected_size.width);
    CHECK_EQUAL(info.height, test_case.expected_size.height);
    CHECK_EQUAL(info.par_n, info.par_d);
  }
}

TEST(test_derived_width_is_encodable) {
  const Picture input = make_blob({1920, 1080}, {959.5, 539.5}, 100);
  Picture frame(GST_VIDEO_FORMAT_I420, input.size());
  frame.components[0] = input.components[0];
  ElementHarness harness(
      "clfedresize height=480 ! x264enc tune=zerolatency ! avdec_h264 max-threads=1");
  const Picture output = harness.filter(frame);
  CHECK_EQUAL(output.info.width, 854);
  const Rectangle disc = find_bounding_box(output.components[0]);
  CHECK(disc.width > 80 && std::abs(disc.width - disc.height) <= 2);
}

TEST(test_area_resize_keeps_chroma_siting) {
  constexpr Point kCentre{47.3, 48.6};
  for (const GstVideoChromaSite site :
       {GST_VIDEO_CHROMA_SITE_JPEG, GST_VIDEO_CHROMA_SITE_MPEG2, GST_VIDEO_CHROMA_SITE_COSITED}) {
    // An odd size has a chroma plane of more than half its width.
    for (const auto& [input_size, output_size] :
         {std::pair{96, 384}, {96, 32}, {97, 291}, {96, 61}}) {
      note_context(format_string("site %d, %d to %d", site, input_size, output_size));
      Picture input(GST_VIDEO_FORMAT_I420, {input_size, input_size});
      input.info.chroma_site = site;
      input.fill([&](int component, int x, int y) {
        const Point sample{1.0 * x, 1.0 * y};
        return evaluate_blob(component == 0 ? sample : locate_chroma(sample, site), kCentre, 9);
      });
      ElementHarness harness("clfedresize");
      harness.accept(Size{output_size, output_size});
      const Picture output = harness.filter(input);
      CHECK_EQUAL(output.info.chroma_site, site);
      check_near(locate_chroma(find_centroid(output.components[1]), site),
                 find_centroid(output.components[0]), 0.1);
    }
  }
}

TEST(test_area_resize_keeps_fields_aligned) {
  for (const GstVideoChromaSite site :
       {GST_VIDEO_CHROMA_SITE_MPEG2, GST_VIDEO_CHROMA_SITE_COSITED}) {
    Picture input(GST_VIDEO_FORMAT_I420, {192, 192});
    input.info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
    input.info.chroma_site = site;
    input.fill([&](int component, int x, int y) {
      const Point sample{1.0 * x, 1.0 * y};
      return evaluate_blob(component == 0 ? sample : locate_chroma(sample, site), {95.5, 95.5}, 18);
    });
    for (const int size : {576, 64, 126}) {
      note_context(format_string("site %d, size %d", site, size));
      ElementHarness harness("clfedresize");
      harness.accept(Size{size, size});
      const Picture output = harness.filter(input);
      const Point centre{(size - 1) / 2.0, (size - 1) / 2.0};
      for (const int parity : {0, 1}) {
        check_near(find_centroid(output.components[0], parity), centre, 0.1);
        check_near(locate_chroma(find_centroid(output.components[1], parity), site), centre, 0.1);
      }
    }
  }
}

TEST(test_keypoint_follows_blob) {
  const Picture input = make_blob({131, 131}, {64, 64}, 5);
  for (const char* chain : {
           "clpyrup levels=3",
           "clpyrdown levels=2",
           "clpyramid name=pyramid pyramid.src_2 ! capsfilter",
           "clfedresize",
           "clfedresize width=200 height=50",
           "clpyrup ! videoscale ! capsfilter caps=video/x-raw,width=100,height=75",
           "videocrop left=40 top=30 ! clconvolve",
           "videocrop left=40 top=30 ! clpyrup ! videocrop left=7 top=3 ! clpyrdown",
           "videocrop left=40 top=30 ! clsift ! clconvolve",
       }) {
    note_context(chain);
    ElementHarness harness(format_string("clsift ! %s", chain));
    const Ref output = harness.filter_buffer(input);
    const std::vector points = read_features(output.get()).points;
    CHECK(!points.empty());
    check_near({points[0].x, points[0].y},
               find_centroid(from_buffer(output.get(), harness.output_caps().get()).components[0]),
               0.1);
  }
}

TEST(test_region_follows_picture) {
  Picture input(GST_VIDEO_FORMAT_GRAY8, {161, 121});
  input.fill([](int, int x, int y) { return x >= 32 && x < 96 && y >= 48 && y < 80 ? 255 : 0; });
  for (const char* chain :
       {"videocrop left=40 top=30 ! clbilateral", "videocrop left=8 top=30 right=81 ! clfedresize",
        "clpyrup levels=3", "clpyrdown", "clfedresize", "clfedresize width=483 height=242"}) {
    note_context(chain);
    ElementHarness harness(chain);
    harness.send_caps(input.caps());
    Ref buffer = to_buffer(input);
    GstVideoRegionOfInterestMeta* added =
        gst_buffer_add_video_region_of_interest_meta(buffer.get(), "box", 32, 48, 64, 32);
    added->id = 7;
    gst_video_region_of_interest_meta_add_param(added, gst_structure_new_empty("label"));
    CHECK_EQUAL(harness.push(std::move(buffer)), GST_FLOW_OK);
    const Ref output = harness.pull();
    auto* region = gst_buffer_get_video_region_of_interest_meta_id(output.get(), 7);
    CHECK(region && gst_video_region_of_interest_meta_get_param(region, "label"));
    const Rectangle box =
        find_bounding_box(from_buffer(output.get(), harness.output_caps().get()).components[0]);
    // An edge can map to the centre of a pixel, which then rounds either way.
    check_near({1.0 * region->x, 1.0 * region->y}, {1.0 * box.x, 1.0 * box.y}, 1.5);
    check_near({1.0 * (region->x + region->w), 1.0 * (region->y + region->h)},
               {1.0 * (box.x + box.width), 1.0 * (box.y + box.height)}, 1.5);
  }
}

TEST(test_crop_drops_outside_region_and_keeps_keypoint) {
  const Picture input = make_blob({131, 131}, {30, 64}, 5);
  ElementHarness harness("clsift ! videocrop left=60 ! clconvolve");
  harness.send_caps(input.caps());
  Ref buffer = to_buffer(input);
  gst_buffer_add_video_region_of_interest_meta(buffer.get(), "blob", 0, 34, 60, 60);
  CHECK_EQUAL(harness.push(std::move(buffer)), GST_FLOW_OK);
  const Ref output = harness.pull();
  CHECK(!gst_buffer_get_video_region_of_interest_meta(output.get()));
  const GstCLKeypoint point = read_features(output.get()).points.at(0);
  check_near({point.x, point.y}, {-30, 64}, 0.1);
}

}  // namespace
}  // namespace gstcl::test
