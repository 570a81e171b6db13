// clscale's sizes, borders, crops, rotations and fields.
#include <cmath>

#include "tests/check/check.hpp"
#include "tests/reference/resampling.hpp"
#include "tests/support/features.hpp"
#include "tests/support/pipeline.hpp"

namespace gstcl::test {
namespace {

struct Rotation {
  const char* direction;
  // The input position of the output pixel (x, y), given the output's last column and row.
  std::array<int, 2> (*find_source)(int x, int y, int right, int bottom);
};

constexpr std::array<Rotation, 7> kRotations{{
    {"90r", [](int x, int y, int right, int) { return std::array{y, right - x}; }},
    {"180", [](int x, int y, int right, int bottom) { return std::array{right - x, bottom - y}; }},
    {"90l", [](int x, int y, int, int bottom) { return std::array{bottom - y, x}; }},
    {"horiz", [](int x, int y, int right, int) { return std::array{right - x, y}; }},
    {"vert", [](int x, int y, int, int bottom) { return std::array{x, bottom - y}; }},
    {"ul-lr", [](int x, int y, int, int) { return std::array{y, x}; }},
    {"ur-ll",
     [](int x, int y, int right, int bottom) { return std::array{bottom - y, right - x}; }},
}};

// For centered chroma and even sizes.
Expected rotate_picture(const Picture& input, const Picture& output, const Rotation& rotation) {
  return {input.format(), output.size(),
          [&](int c, int x, int y) {
            const Size size = output.components[c].size;
            const auto [column, row] = rotation.find_source(x, y, size.width - 1, size.height - 1);
            return input.components[c].at(column, row);
          },
          true};
}

Picture crop_picture(const Picture& input, int left, int top, Size size) {
  return Picture(input.format(), size).fill([&](int c, int x, int y) {
    const int step = input.info.width / input.components[c].size.width;
    return input.components[c].at(left / step + x, top / step + y);
  });
}

TEST(test_sizes_negotiate_as_in_videoscale) {
  for (const auto& [input, properties, requested, expected] :
       std::vector<std::array<const char*, 4>>{
           {"width=64,height=36", "", "", "width=64,height=36"},
           {"width=192,height=108", "height=48", "", "width=86,height=48,pixel-aspect-ratio=1/1"},
           {"width=192,height=108", "", ",width=64", "width=64,height=36"},
           {"width=72,height=58,pixel-aspect-ratio=16/11", "", ",pixel-aspect-ratio=1/1",
            "width=104,height=58"},
           {"width=64,height=32", "width=32 height=32", "", "pixel-aspect-ratio=2/1"},
           {"width=64,height=32,pixel-aspect-ratio=2/1", "video-direction=90r", "",
            "width=32,height=64,pixel-aspect-ratio=1/2"}}) {
    note_context(expected);
    const Pipeline pipeline(
        format_string("videotestsrc num-buffers=1 ! video/x-raw,format=NV12,%s ! clscale %s ! "
                      "video/x-raw%s ! appsink name=sink",
                      input, properties, requested));
    pipeline.play();
    const Ref expected_caps(
        gst_caps_from_string(format_string("video/x-raw,%s", expected).c_str()));
    CHECK(
        gst_caps_is_subset(gst_sample_get_caps(pipeline.pull("sink").get()), expected_caps.get()));
  }
}

TEST(test_size_beyond_the_limit_fails_with_the_reason) {
  ElementHarness harness("clscale");
  harness.accept(Size{16385, 8});
  const Picture input(GST_VIDEO_FORMAT_GRAY8, {64, 8});
  harness.send_caps(input.caps());
  CHECK_EQUAL(harness.push(to_buffer(input)), GST_FLOW_NOT_NEGOTIATED);
  CHECK_MENTIONS(harness.message(GST_MESSAGE_WARNING), "exceeds the limit of 16384 pixels");
}

TEST(test_borders_keep_the_display_aspect) {
  Random random(1);
  const Picture input = noise(GST_VIDEO_FORMAT_NV12, {64, 32}, random);
  ElementHarness harness("clscale border-color=0xffff0000");
  for (const auto& [size, left, top, inner] :
       {std::tuple{Size{48, 48}, 0, 12, Size{48, 24}}, {Size{76, 20}, 18, 0, Size{40, 20}}}) {
    harness.accept(format_string("video/x-raw,width=%d,height=%d,pixel-aspect-ratio=1/1",
                                 size.width, size.height));
    const Expected picture = resample(input, make_resized_info(input.info, inner));
    CHECK_PICTURE(harness.filter(input), {input.format(), size, [&](int c, int x, int y) {
                                            const int step = c == 0 ? 1 : 2;
                                            x -= left / step;
                                            y -= top / step;
                                            const bool is_inside = x >= 0 && y >= 0 &&
                                                                   x < inner.width / step &&
                                                                   y < inner.height / step;
                                            // Red in BT.601.
                                            return is_inside ? picture.sample(c, x, y)
                                                             : std::array{81.48, 90.2, 240.0}.at(c);
                                          }});
  }
}

TEST(test_crop_meta_selects_the_scaled_area) {
  Random random(2);
  const Picture input = noise(GST_VIDEO_FORMAT_NV12, {80, 40}, random);
  ElementHarness harness("clscale");
  harness.send_caps(input.caps());
  // More positions than the element keeps passes for.
  for (int left = 0; left <= 40; left += 2) {
    const Ref buffer = to_buffer(input);
    GstVideoCropMeta* crop = gst_buffer_add_video_crop_meta(buffer.get());
    std::tie(crop->x, crop->y, crop->width, crop->height) = std::tuple(left, 6, 40, 20);
    gst_buffer_add_video_region_of_interest_meta(buffer.get(), "face", left + 5, 8, 10, 4);
    CHECK_EQUAL(harness.push(buffer), GST_FLOW_OK);
    const Ref output = harness.pull();
    CHECK(!gst_buffer_get_video_crop_meta(output.get()));
    const auto* region = gst_buffer_get_video_region_of_interest_meta(output.get());
    CHECK(std::tuple(region->x, region->y, region->w, region->h) == std::tuple(10, 4, 20, 8));
    CHECK_PICTURE(from_buffer(output.get(), harness.output_caps().get()),
                  resample(crop_picture(input, left, 6, {40, 20}), input.info));
  }
  CHECK(harness.filter(input) == input);
}

TEST(test_rotations_move_pixels_and_keypoints) {
  Random random(3);
  const Picture input = spots(GST_VIDEO_FORMAT_NV12, {70, 46}, random);
  ElementHarness harness("clsift ! clscale name=scaler");
  const GstCLKeypoint original = find_features(harness, input).points.at(0);
  for (const Rotation& rotation : kRotations) {
    note_context(rotation.direction);
    harness.set("video-direction", rotation.direction, "scaler");
    const Ref buffer = harness.filter_buffer(input);
    const Picture output = from_buffer(buffer.get(), harness.output_caps().get());
    CHECK_PICTURE(output, rotate_picture(input, output, rotation));
    // The point 100 pixels along the keypoint's direction checks its position and its angle.
    const auto advance_point = [](const GstCLKeypoint& point) {
      return std::array{static_cast<int>(std::lround(point.x + 100 * std::cos(point.angle))),
                        static_cast<int>(std::lround(point.y + 100 * std::sin(point.angle)))};
    };
    const GstCLKeypoint moved = read_features(buffer.get()).points.at(0);
    const auto [x, y] = advance_point(moved);
    CHECK(rotation.find_source(x, y, output.info.width - 1, output.info.height - 1) ==
          advance_point(original));
    CHECK(moved.sigma == original.sigma);
  }
}

TEST(test_auto_direction_applies_and_resets_the_tag) {
  Random random(4);
  const Picture input = noise(GST_VIDEO_FORMAT_NV12, {40, 24}, random);
  ElementHarness harness("clscale video-direction=auto");
  CHECK(GST_IS_VIDEO_DIRECTION(harness.element()));
  CHECK(harness.filter(input) == input);
  gst_harness_push_event(harness.harness(), gst_event_new_tag(gst_tag_list_new(
                                                GST_TAG_IMAGE_ORIENTATION, "rotate-90", nullptr)));
  const Picture output = harness.filter(input);
  CHECK_EQUAL(output.info.width, 24);
  CHECK_PICTURE(output, rotate_picture(input, output, kRotations[0]));
  const Ref event = harness.downstream_event(GST_EVENT_TAG);
  GstTagList* tags = nullptr;
  gst_event_parse_tag(event.get(), &tags);
  g_autofree char* orientation = nullptr;
  gst_tag_list_get_string(tags, GST_TAG_IMAGE_ORIENTATION, &orientation);
  CHECK_MENTIONS(orientation, "rotate-0");
}

TEST(test_fields_stay_apart_and_on_their_lines) {
  // Two ramps, of which the odd field's is 100 codes higher.
  Picture input(GST_VIDEO_FORMAT_NV12, {16, 96});
  input.info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  input.fill([](int c, int, int y) { return y * (c == 0 ? 1 : 2) + y % 2 * 100; });
  const Picture output = ElementHarness("clscale width=16 height=24").filter(input);
  for (int y = 6; y < 18; ++y)
    CHECK(std::abs(output.components[0].at(3, y) - (4 * y + 1.5 + y % 2 * 100)) <= 0.5);
  for (int y = 5; y < 7; ++y) CHECK_EQUAL(output.components[1].at(3, y), 8 * y + 3 + y % 2 * 100);
}

}  // namespace
}  // namespace gstcl::test
