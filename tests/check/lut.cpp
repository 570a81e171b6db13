#include <gst/controller/controller.h>

#include <algorithm>
#include <thread>

#include "tests/check/check.hpp"
#include "tests/reference/color.hpp"
#include "tests/support/process.hpp"

namespace gstcl::test {
namespace {

TEST(test_table_is_exact_at_any_size_and_packing) {
  Random random(1);
  ElementHarness harness("cllut");
  for (const GstVideoFormat format : {GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_RGBA}) {
    const auto table = make_random_table(1, random);
    harness.set("table", format_array(table));
    for (const Size size : make_test_sizes(random)) {
      const Picture input = noise(format, size, random);
      const auto looked_up = [&](int c, int x, int y) {
        const int level = input.components[c].at(x, y);
        return c == 3 ? level : table[level];
      };
      CHECK_PICTURE(harness.filter(input, make_random_packing(random)),
                    {format, size, looked_up, true});
    }
  }
}

TEST(test_color_table_is_exact_in_each_channel_order) {
  Random random(2);
  ElementHarness harness("cllut");
  for (const GstVideoFormat format : kRgbOrders) {
    for (const int channels : {3, 4}) {
      const auto table = make_random_table(channels, random);
      harness.set("table", format_array(table));
      const Picture input = noise(format, {67, 30}, random);
      const auto looked_up = [&](int c, int x, int y) {
        const int level = input.components[c].at(x, y);
        return c < channels ? table[level * channels + c] : level;
      };
      CHECK_PICTURE(harness.filter(input), {format, input.size(), looked_up, true});
    }
  }
}

TEST(test_strength_blends_with_input) {
  Random random(3);
  const auto table = make_random_table(4, random);
  struct Setting {
    const char* property;
    std::string value;
    Transform transform;
  };
  ElementHarness harness("cllut");
  for (const GstVideoFormat format : kPlaneFormats) {
    for (const Setting& setting : {Setting{"preset", "sepia", sepia},
                                   {"preset", "invert", invert},
                                   {"table", format_array(table), table_transform(table)},
                                   {"preset", "grayscale", grayscale}}) {
      harness.set(setting.property, setting.value);
      for (const double strength : {1.0, 0.0, random.between(0.0, 1.0)}) {
        g_object_set(harness.element(), "strength", strength, nullptr);
        const Picture input = noise(format, random.size(90), random);
        CHECK_PICTURE(harness.filter(input, make_random_packing(random)),
                      graded(input, setting.transform, strength));
      }
    }
  }
}

TEST(test_sepia_in_each_channel_order) {
  Random random(4);
  ElementHarness harness("cllut preset=sepia");
  for (const GstVideoFormat format : kRgbOrders) {
    const Picture input = noise(format, {45, 31}, random);
    CHECK_PICTURE(harness.filter(input), graded(input, sepia));
  }
}

TEST(test_cube_interpolation_modes) {
  Random random(8);
  const TemporaryDirectory directory;
  for (const GstVideoFormat format : kPlaneFormats) {
    ElementHarness harness("cllut");
    for (const int size : {17, 2, 5}) {
      const bool trilinear = size == 5;
      const double strength = size == 2 ? 0.6 : 1;
      harness.set("location", directory.write("grade.cube", format_cube(teal_and_orange, size)));
      g_object_set(harness.element(), "interpolation", trilinear ? 1 : 0, "strength", strength,
                   nullptr);
      for (const Size frame : {Size{67, 33}, random.size(40)}) {
        const Picture input = noise(format, frame, random);
        CHECK_PICTURE(harness.filter(input, make_random_packing(random)),
                      graded(input, sampled(teal_and_orange, size, trilinear), strength));
      }
    }
  }
}

TEST(test_yuv_uses_caps_colorimetry) {
  Random random(9);
  const TemporaryDirectory directory;
  const std::string identity =
      directory.write("identity.cube", format_cube([](Rgba same) { return same; }, 9));
  for (const GstVideoFormat format :
       {GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_I420, GST_VIDEO_FORMAT_P010_10LE}) {
    ElementHarness harness("cllut");
    for (const char* colorimetry : {"bt601", "bt709", "bt2020", "1:4:0:0", "1:3:0:0", "1:6:0:0"}) {
      Picture input(format, {49, 35});
      CHECK(gst_video_colorimetry_from_string(&input.info.colorimetry, colorimetry));
      // Mild chroma around middle grays is inside the gamut of each.
      input.fill([&](int c, int, int) {
        return (c == 0 ? random.between(0.25, 0.75) : random.between(0.42, 0.58)) * input.max();
      });
      harness.set("location", identity);
      Expected same = unchanged(input);
      same.exact = false;
      CHECK_PICTURE(harness.filter(input), same);
      harness.set("preset", "sepia");
      CHECK_PICTURE(harness.filter(input), graded(input, sepia));
    }
  }
}

TEST(test_location_change_is_atomic) {
  Random random(10);
  const TemporaryDirectory directory;
  const std::array files{directory.write("a.cube", format_cube(teal_and_orange, 17)),
                         directory.write("b.cube", format_cube(invert, 5))};
  const Picture input = noise(GST_VIDEO_FORMAT_NV12, {64, 48}, random);
  ElementHarness harness("cllut");
  std::vector<Picture> expected_frames;
  for (const std::string& file : files) {
    harness.set("location", file);
    expected_frames.push_back(harness.filter(input));
  }
  std::atomic<int> swap_count = 0;
  std::thread swapper([&] {
    for (; swap_count < 100; ++swap_count) harness.set("location", files.at(swap_count % 2));
  });
  while (swap_count < 100) {
    const Picture output = harness.filter(input);
    CHECK(output == expected_frames[0] || output == expected_frames[1]);
  }
  swapper.join();
}

TEST(test_strength_follows_control_source) {
  Random random(11);
  const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {30, 20}, random);
  ElementHarness harness("cllut preset=invert");
  const Ref ramp(gst_interpolation_control_source_new());
  g_object_set(ramp.get(), "mode", GST_INTERPOLATION_MODE_LINEAR, nullptr);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp.get()), 0, 0);
  gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(ramp.get()), 7 * GST_SECOND, 1);
  auto* element = GST_OBJECT(harness.element());
  gst_object_add_control_binding(element,
                                 gst_direct_control_binding_new(element, "strength", ramp.get()));
  harness.send_caps(input.caps());
  for (int second = 0; second <= 7; ++second) {
    const Ref buffer = to_buffer(input);
    GST_BUFFER_PTS(buffer.get()) = second * GST_SECOND;
    CHECK_EQUAL(harness.push(buffer), GST_FLOW_OK);
    CHECK_PICTURE(harness.pull_picture(), graded(input, invert, second / 7.0));
  }
}

TEST(test_invert_is_exact) {
  Random random(5);
  ElementHarness harness("cllut preset=invert");
  for (const GstVideoFormat format : {GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_RGBA}) {
    const Picture input = noise(format, {80, 50}, random);
    CHECK(harness.filter(harness.filter(input)) == input);
  }
}

TEST(test_lut_and_conversion_in_one_pass) {
  Random random(12);
  const TemporaryDirectory directory;
  const std::string path = directory.write("grade.cube", format_cube(teal_and_orange, 5));
  std::vector<std::pair<GstVideoFormat, GstVideoFormat>> conversions{
      {GST_VIDEO_FORMAT_I420_10LE, GST_VIDEO_FORMAT_NV12},
      {GST_VIDEO_FORMAT_RGBA, GST_VIDEO_FORMAT_A422_10LE},
      {GST_VIDEO_FORMAT_YUY2, GST_VIDEO_FORMAT_BGRA}};
  if (uses_gpu_schedule()) conversions.resize(1);
  for (const auto& [from, to] : conversions) {
    ElementHarness harness("cllut location=" + path);
    harness.accept(format_string("video/x-raw,format=%s", gst_video_format_to_string(to)));
    const Picture input = noise(from, {67, 33}, random);
    const Picture output = harness.filter(input, make_random_packing(random));
    CHECK_EQUAL(output.format(), to);
    CHECK_PICTURE(output, graded(input, output.info, sampled(teal_and_orange, 5)));
  }
}

TEST(test_only_the_lut_domain_clamps_input) {
  const TemporaryDirectory directory;
  // A gain of 0.9 on the domain from -0.1 to 1.1.
  const auto gain = [](Rgba position) {
    for (double& level : position) level = 0.9 * std::lerp(-0.1, 1.1, level);
    return position;
  };
  ElementHarness harness(
      "cllut location=" +
      directory.write("wide.cube", "LUT_3D_INPUT_RANGE -0.1 1.1\n" + format_cube(gain, 2)));
  Picture input(GST_VIDEO_FORMAT_I420, {8, 8});
  input.fill([](int c, int, int) { return c == 0 ? 254 : 128; });
  // 16 + 0.9 * (254 - 16). Clamping the input to 235 would give 213.
  CHECK_EQUAL(harness.filter(input).components[0].at(3, 3), 230);
}

std::string get_property_text(GstElement* element, const char* name) {
  g_auto(GValue) value = G_VALUE_INIT;
  g_object_get_property(G_OBJECT(element), name, &value);
  g_autofree char* text = gst_value_serialize(&value);
  return text ? text : "";
}

TEST(test_source_properties_round_trip_in_any_order) {
  Random random(6);
  const TemporaryDirectory directory;
  const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {20, 20}, random);
  for (const auto& [name, text] : std::vector<std::pair<const char*, std::string>>{
           {"location", directory.write("grade.cube", format_cube(teal_and_orange, 5))},
           {"table", format_array(make_random_table(1, random))},
           {"preset", "sepia"}}) {
    ElementHarness harness("cllut preset=invert");
    harness.set(name, text);
    auto* element = G_OBJECT(harness.element());
    const Picture expected = harness.filter(input);
    CHECK(expected != input);
    std::array<std::string, 4> order{"layout", "location", "preset", "table"};
    for (bool has_next = true; has_next; has_next = std::ranges::next_permutation(order).found) {
      for (const std::string& property : order) {
        g_auto(GValue) value = G_VALUE_INIT;
        g_object_get_property(element, property.c_str(), &value);
        g_object_set_property(element, property.c_str(), &value);
      }
      CHECK(harness.filter(input) == expected);
    }
    CHECK_MENTIONS(get_property_text(harness.element(), "preset"),
                   text == "sepia" ? "sepia" : "custom");
  }
}

TEST(test_empty_value_clears_its_own_source) {
  Random random(13);
  const TemporaryDirectory directory;
  const ElementHarness harness("cllut location=" +
                               directory.write("a.cube", format_cube(invert, 2)));
  g_object_set(harness.element(), "location", nullptr, nullptr);
  CHECK_MENTIONS(get_property_text(harness.element(), "preset"), "identity");
  harness.set("table", format_array(make_random_table(1, random)));
  harness.set("table", "<>");
  CHECK_MENTIONS(get_property_text(harness.element(), "preset"), "identity");
}

TEST(test_custom_preset_keeps_load_error) {
  ElementHarness harness("cllut");
  harness.set("table", "<1,2,3>");
  harness.set("preset", "custom");
  const Picture input(GST_VIDEO_FORMAT_GRAY8, {8, 8});
  harness.send_caps(input.caps());
  CHECK(harness.push(to_buffer(input)) != GST_FLOW_OK);
  CHECK_MENTIONS(harness.message(), "3 values");
}

TEST(test_invalid_table_fails_at_start) {
  std::vector<int> out_of_range(256, 7);
  out_of_range[9] = 256;
  for (const auto& [table, cause] : {std::pair{std::vector<int>(255, 7), "255 values. Give 256"},
                                     {std::vector<int>(512, 7), "512 values"},
                                     {out_of_range, "Value 9 of 'table' is 256"}}) {
    ElementHarness harness("cllut");
    harness.set("table", format_array(table));
    const Picture input(GST_VIDEO_FORMAT_GRAY8, {8, 8});
    harness.send_caps(input.caps());
    CHECK(harness.push(to_buffer(input)) != GST_FLOW_OK);
    CHECK_MENTIONS(harness.message(), cause);
  }
}

TEST(test_invalid_table_while_playing_keeps_lut) {
  Random random(7);
  const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {20, 20}, random);
  ElementHarness harness("cllut preset=sepia");
  harness.filter(input);
  harness.set("table", "<1,2,3>");
  CHECK_MENTIONS(harness.message(GST_MESSAGE_WARNING), "3 values");
  CHECK_PICTURE(harness.filter(input), graded(input, sepia));
}

}  // namespace
}  // namespace gstcl::test
