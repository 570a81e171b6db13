// Unusual frame layouts, and buffer metadata, through every element.
#include <gst/cl/gstcl.h>

#include <algorithm>
#include <span>

#include "tests/check/check.hpp"
#include "tests/layer/layer.hpp"
#include "tests/reference/color.hpp"
#include "tests/support/pipeline.hpp"
#include "tests/support/process.hpp"

namespace gstcl::test {
namespace {

Picture extract_region(const Picture& uncropped, Size size, int left, int top, int row_step) {
  return Picture(uncropped.format(), size).fill([&](int c, int x, int y) {
    return uncropped.components[c].at(left + x, top + row_step * y);
  });
}

TEST(test_every_element_has_test_case) {
  GList* features = gst_registry_get_feature_list_by_plugin(gst_registry_get(), "clfilters");
  CHECK_EQUAL(g_list_length(features), get_test_cases().size());
  gst_plugin_feature_list_free(features);
}

TEST(test_impulse_in_last_column_or_row) {
  for (const ElementTestCase& test_case : each_test_case()) {
    ElementHarness harness(test_case.description());
    for (const int dimension : {1, 2, 3, 33, 64, 641}) {
      for (const bool is_column : {true, false}) {
        Picture input(GST_VIDEO_FORMAT_GRAY8, is_column ? Size{dimension, 9} : Size{9, dimension});
        input.components[0].at(is_column ? dimension - 1 : 4, is_column ? 4 : dimension - 1) = 255;
        CHECK_PICTURE(harness.filter(input), test_case.expected(input));
      }
    }
  }
}

TEST(test_strides_offsets_and_separate_planes) {
  Random random(1);
  for (const ElementTestCase& test_case : each_test_case()) {
    ElementHarness harness(test_case.description());
    for (const GstVideoFormat format : {GST_VIDEO_FORMAT_GRAY8, GST_VIDEO_FORMAT_NV12}) {
      const Picture input = noise(format, {641, 11}, random);
      const Picture packed = harness.filter(input);
      for (const Packing packing :
           {Packing{-3, 7}, {124}, {.separate_planes = true}, {.bottom_up = true}}) {
        if (packing.row_padding >= 0 || format == GST_VIDEO_FORMAT_GRAY8)
          CHECK(harness.filter(input, packing) == packed);
      }
    }
  }
}

TEST(test_default_strides_without_video_meta) {
  Random random(2);
  for (const ElementTestCase& test_case : each_test_case()) {
    ElementHarness harness(test_case.description());
    const Picture input = noise(GST_VIDEO_FORMAT_GRAY8, {641, 9}, random);
    const Ref output = harness.filter_buffer(input, {124, 5});
    const Ref without_metas(gst_buffer_copy_region(output.get(), GST_BUFFER_COPY_MEMORY, 0, -1));
    const Picture actual = from_buffer(without_metas.get(), harness.output_caps().get());
    CHECK_EQUAL(gst_buffer_get_size(without_metas.get()), actual.info.size);
    CHECK_PICTURE(actual, test_case.expected(input));
  }
}

TEST(test_odd_chroma_size_rounds_up) {
  Random random(3);
  for (const ElementTestCase& test_case : each_test_case()) {
    ElementHarness harness(test_case.description());
    for (const GstVideoFormat format : {GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_I420}) {
      for (const Size size : {Size{1, 1}, {35, 19}, {37, 21}}) {
        const Picture input = scene(format, size, random);
        CHECK_PICTURE(harness.filter(input), test_case.expected(input));
      }
    }
  }
}

// The GPU's table has kernel variants for each row alignment, and merges the U and V launches.
void check_gpu_schedule(const Picture& input) {
  Layer& layer = Layer::install();
  const Environment schedule("GST_CL_SCHEDULE", "gpu");
  const Environment host_memory("GST_CL_HOST_MEMORY", "copy");
  const Ref program_cache_owner(gst_cl_context_new(nullptr, nullptr));
  for (const ElementTestCase& test_case : each_test_case()) {
    if (g_str_equal(test_case.factory, "clsift") || g_str_equal(test_case.factory, "cldenoise"))
      continue;
    ElementHarness harness(test_case.description());
    CHECK_PICTURE(harness.filter(input), test_case.expected(input));
    const long before = layer.launches;
    harness.filter(input);
    CHECK(layer.launches - before <= std::min<long>(input.info.finfo->n_planes, 2));
  }
}

TEST(test_gpu_schedule_merges_chroma_launches) {
  Random random(7);
  check_gpu_schedule(noise(GST_VIDEO_FORMAT_I420, {85, 11}, random));
}

TEST(test_gpu_schedule_unaligned_rows) {
  Random random(8);
  check_gpu_schedule(noise(GST_VIDEO_FORMAT_RGBA, {333, 19}, random));
}

TEST(test_fields_are_filtered_separately) {
  Random random(4);
  Picture input = noise(GST_VIDEO_FORMAT_RGBA, {70, 24}, random);
  input.info.interlace_mode = GST_VIDEO_INTERLACE_MODE_INTERLEAVED;
  for (const ElementTestCase& test_case : each_test_case()) {
    const Picture output = ElementHarness(test_case.description()).filter(input);
    CHECK(GST_VIDEO_INFO_IS_INTERLACED(&output.info));
    for (const int parity : {0, 1}) {
      CHECK_PICTURE(
          extract_region(output, {output.info.width, output.info.height / 2}, 0, parity, 2),
          test_case.expected(extract_region(input, {70, 12}, 0, parity, 2)));
    }
  }
}

TEST(test_upstream_videocrop) {
  Random random(5);
  const Picture uncropped = noise(GST_VIDEO_FORMAT_RGBA, {90, 80}, random);
  for (const ElementTestCase& test_case : each_test_case()) {
    ElementHarness harness("videocrop left=16 top=48 ! " + test_case.description());
    CHECK_PICTURE(harness.filter(uncropped),
                  test_case.expected(extract_region(uncropped, {74, 32}, 16, 48, 1)));
  }
}

TEST(test_crop_meta_is_applied_once) {
  Random random(6);
  const Picture uncropped = noise(GST_VIDEO_FORMAT_RGBA, {90, 80}, random);
  const Picture cropped = extract_region(uncropped, {74, 32}, 16, 48, 1);
  for (const ElementTestCase& test_case : each_test_case()) {
    ElementHarness harness(test_case.description());
    harness.send_caps(cropped.caps());
    const Ref buffer = to_buffer(uncropped, {.offset = 4});
    GstVideoCropMeta* crop = gst_buffer_add_video_crop_meta(buffer.get());
    std::tie(crop->x, crop->y, crop->width, crop->height) = std::tuple(16, 48, 74, 32);
    CHECK_EQUAL(harness.push(buffer), GST_FLOW_OK);
    const Ref output = harness.pull();
    CHECK(!gst_buffer_get_video_crop_meta(output.get()));
    CHECK_PICTURE(from_buffer(output.get(), harness.output_caps().get()),
                  test_case.expected(cropped));
  }
}

TEST(test_timestamps_flags_and_metas_are_copied) {
  std::array<const gchar*, 1> no_tags{};
  gst_meta_register_custom("Note", no_tags.data(), nullptr, nullptr, nullptr);
  const Picture input(GST_VIDEO_FORMAT_GRAY8, {400, 400});
  for (const ElementTestCase& test_case : each_test_case()) {
    ElementHarness harness(test_case.description());
    harness.send_caps(input.caps());
    const Ref buffer = to_buffer(input);
    std::tie(buffer->pts, buffer->duration, buffer->offset) = std::tuple(7, 8, 9);
    GST_BUFFER_FLAG_SET(buffer.get(), GST_BUFFER_FLAG_MARKER | GST_BUFFER_FLAG_DISCONT);
    gst_buffer_add_video_region_of_interest_meta(buffer.get(), "face", 100, 100, 200, 200);
    gst_buffer_add_custom_meta(buffer.get(), "Note");
    CHECK_EQUAL(harness.push(buffer), GST_FLOW_OK);
    const Ref output = harness.pull();
    CHECK(output->pts == 7 && output->duration == 8 && output->offset == 9);
    CHECK(GST_BUFFER_FLAG_IS_SET(output.get(), GST_BUFFER_FLAG_MARKER));
    CHECK(GST_BUFFER_FLAG_IS_SET(output.get(), GST_BUFFER_FLAG_DISCONT));
    CHECK(gst_buffer_get_custom_meta(output.get(), "Note"));
    CHECK_EQUAL(gst_buffer_get_n_meta(output.get(), GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE), 1);
    const auto* region = gst_buffer_get_video_region_of_interest_meta(output.get());
    const guint quarter = test_case.expected(input).size.width / 4;
    CHECK(std::tuple(region->x, region->y, region->w, region->h) ==
          std::tuple(quarter, quarter, 2 * quarter, 2 * quarter));
  }
}

// Reads all writable properties and then writes them back, as pipeline editors do.
void write_properties_back(GstElement* element, bool in_alphabetical_order) {
  guint count = 0;
  g_autofree GParamSpec** all_specs =
      g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count);
  std::vector<const char*> names;
  for (const GParamSpec* spec : std::span(all_specs, count)) {
    // The name and the parent of an element in a bin cannot change.
    if ((spec->flags & G_PARAM_WRITABLE) && spec->owner_type != GST_TYPE_OBJECT)
      names.push_back(spec->name);
  }
  if (in_alphabetical_order) std::ranges::sort(names, std::less<std::string_view>());
  std::vector<GValue> values(names.size());
  g_object_getv(G_OBJECT(element), names.size(), names.data(), values.data());
  g_object_setv(G_OBJECT(element), names.size(), names.data(), values.data());
  for (GValue& value : values) g_value_unset(&value);
}

TEST(test_writing_properties_back_changes_nothing) {
  Random random(9);
  const TemporaryDirectory directory;
  std::vector<std::string> descriptions{
      "clconvolve name=subject preset=sobel-x",
      "clconvolve name=subject preset=scharr-y scale=0.1 bias=30",
      "clconvolve name=subject kernel=\"<<0,-1,0>,<-1,5,-1>,<0,-1,0>>\"",
      "cllut name=subject table=\"" + format_array(make_random_table(1, random)) + "\"",
      "cllut name=subject location=" +
          directory.write("test.cube", format_cube(teal_and_orange, 5))};
  for (const ElementTestCase& test_case : get_test_cases())
    descriptions.push_back(test_case.description());
  // `bias` reads as an 8-bit code, so a deeper format shows whether it stays automatic.
  const Picture input = scene(GST_VIDEO_FORMAT_P010_10LE, {48, 32}, random);
  for (const std::string& description : descriptions) {
    note_context(description);
    ElementHarness harness(description + " ! identity");
    const Picture expected = harness.filter(input);
    for (const bool in_alphabetical_order : {false, true}) {
      write_properties_back(harness.element("subject"), in_alphabetical_order);
      CHECK(harness.filter(input) == expected);
      CHECK_NO_ERROR(harness.message(GST_MESSAGE_WARNING));
    }
  }
}

TEST(test_pixel_aspect_ratio_is_preserved) {
  for (const ElementTestCase& test_case : each_test_case()) {
    ElementHarness harness(test_case.description());
    for (const int numerator : {1, 16}) {
      Picture input(GST_VIDEO_FORMAT_GRAY8, {135, 67});
      std::tie(input.info.par_n, input.info.par_d) = std::pair(numerator, numerator == 1 ? 1 : 11);
      const Picture output = harness.filter(input);
      CHECK(output.info.par_n == input.info.par_n && output.info.par_d == input.info.par_d);
    }
  }
}

TEST(test_navigation_coordinates_are_mapped) {
  const Picture input(GST_VIDEO_FORMAT_GRAY8, {80, 40});
  for (const ElementTestCase& test_case : each_test_case()) {
    ElementHarness harness(test_case.description());
    const Size size = harness.filter(input).size();
    gst_harness_push_upstream_event(
        harness.harness(),
        gst_navigation_event_new_mouse_move(size.width / 4.0, size.height / 2.0, {}));
    double x = 0;
    double y = 0;
    CHECK(gst_navigation_event_get_coordinates(harness.upstream_event(GST_EVENT_NAVIGATION).get(),
                                               &x, &y));
    // clscale mirrors the frame.
    CHECK(x == (g_str_equal(test_case.factory, "clscale") ? 60 : 20) && y == 20);
  }
}

}  // namespace
}  // namespace gstcl::test
