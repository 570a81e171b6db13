// clkernel's interface, its errors, and changes of the function while playing.
#include <cmath>
#include <fstream>
#include <set>

#include "gst/support/regex.hpp"
#include "tests/check/check.hpp"
#include "tests/layer/layer.hpp"
#include "tests/reference/color.hpp"
#include "tests/support/pipeline.hpp"
#include "tests/support/process.hpp"

namespace gstcl::test {
namespace {

constexpr GstClockTime kCompileTimeout = 200 * GST_SECOND;

std::string make_function(const std::string& expression) {
  return "float4 process_pixel(FRAME, int2 p) { return " + expression + "; }";
}

// Unlike the `source` property, a file needs no quoting in a description.
struct KernelFile {
  explicit KernelFile(const std::string& source) : path(directory.write("effect.cl", source)) {}
  std::string describe() const { return "clkernel location=" + path; }

  const TemporaryDirectory directory;
  const std::string path;
};

int filter_gray_level(ElementHarness& harness) {
  return harness.filter(Picture(GST_VIDEO_FORMAT_GRAY8, {8, 2})).components[0].at(0, 0);
}

// Frames must keep `old_level` until they have `new_level`.
void wait_for_gray_level(ElementHarness& harness, int old_level, int new_level) {
  for (int level = 0; (level = filter_gray_level(harness)) != new_level; g_usleep(2000)) {
    CHECK_EQUAL(level, old_level);
  }
}

std::string get_start_error(const std::string& description) {
  return Pipeline("videotestsrc num-buffers=1 ! video/x-raw,format=GRAY8 ! " + description +
                  " ! fakesink")
      .run();
}

TEST(test_reading_other_pixels_matches_conversion) {
  Random random(1);
  const KernelFile file(make_function("READ_PIXEL(FRAME_SIZE - 1 - p)"));
  const auto formats = is_long_run()
                           ? list_template_formats("clkernel")
                           : std::vector{GST_VIDEO_FORMAT_BGRx, GST_VIDEO_FORMAT_P010_10LE,
                                         GST_VIDEO_FORMAT_UYVY, GST_VIDEO_FORMAT_A420};
  for (const GstVideoFormat format : formats) {
    const Picture input = noise(format, {45, 7}, random);
    const Picture output =
        ElementHarness(file.describe() + " ! video/x-raw,format=RGBA ! identity").filter(input);
    const Expected rgb = converted(input, output.info);
    CHECK_PICTURE(output, {rgb.format, rgb.size,
                           [&](int c, int x, int y) { return rgb.sample(c, 44 - x, 6 - y); }});
  }
}

TEST(test_sampling_is_bilinear) {
  Random random(2);
  const KernelFile file(make_function("SAMPLE_PIXEL(convert_float2(p) + (float2)(0.25f, -1.5f))"));
  const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {37, 9}, random);
  CHECK_PICTURE(ElementHarness(file.describe()).filter(input),
                {input.format(), input.size(), [&](int c, int x, int y) {
                   const auto read_row = [&](int row) {
                     const Component& plane = input.components[c];
                     return std::lerp(plane.at(x, std::max(row, 0)),
                                      plane.at(std::min(x + 1, 36), std::max(row, 0)), 0.25);
                   };
                   return (read_row(y - 2) + read_row(y - 1)) / 2;
                 }});
}

TEST(test_invalid_coordinates_read_edge_pixels) {
  Random random(3);
  const KernelFile file(make_function(
      "(float4)(SAMPLE_PIXEL((float2)(sqrt(PARAMETER(minus)), -INFINITY)).x,"
      "SAMPLE_PIXEL((float2)(INFINITY, 1e30f)).y, READ_PIXEL((int2)(INT_MAX, INT_MIN)).z,"
      "sqrt(PARAMETER(minus)))"));
  const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {19, 5}, random);
  const std::array corners{input.components[0].at(0, 0), input.components[1].at(18, 4),
                           input.components[2].at(18, 0), 0};
  CHECK_PICTURE(
      ElementHarness(file.describe() + " parameters=p,minus=-1").filter(input),
      {input.format(), input.size(), [&](int c, int, int) { return corners.at(c); }, true});
}

TEST(test_position_size_and_time_describe_the_frame) {
  const KernelFile file(make_function("(float4)(p.x, p.y, FRAME_SIZE.y, FRAME_TIME) / 255"));
  ElementHarness harness(file.describe());
  Picture input(GST_VIDEO_FORMAT_RGBA, {40, 11});
  for (const auto mode :
       {GST_VIDEO_INTERLACE_MODE_PROGRESSIVE, GST_VIDEO_INTERLACE_MODE_INTERLEAVED}) {
    input.info.interlace_mode = mode;
    harness.send_caps(input.caps());
    const Ref buffer = to_buffer(input);
    const int seconds = 7 + mode;
    buffer->pts = seconds * GST_SECOND;
    CHECK_EQUAL(harness.push(buffer), GST_FLOW_OK);
    CHECK_PICTURE(harness.pull_picture(),
                  {input.format(), input.size(),
                   [&](int c, int x, int y) { return std::array{x, y, 11, seconds}.at(c); }, true});
  }
}

TEST(test_private_names_are_available) {
  std::set<std::string> names{"CPU", "LANES", "MAX", "KERNEL", "SETTINGS", "src0_BYTES"};
  for (const auto& file : std::filesystem::directory_iterator(
           format_string("%s/kernels/common", g_getenv("CLFILTERS_SOURCE")))) {
    std::string text;
    std::getline(std::ifstream(file.path()), text, '\0');
    for (const auto& groups : find_matches(
             R"(^(?:#define |(?:NO)?INLINE \w+ (?=\w+\()|(?:\}|typedef .*) (?=\w+;))(\w+))", text))
      names.insert(groups[1]);
  }
  CHECK(names.size() > 150);
  std::string source = "#define width 0\n";
  for (const std::string& name : names) source += "constant float " + name + " = 1;\n";
  const KernelFile file(source + make_function("CPU * blend"));
  for (const char* schedule : {"cpu", "baseline"}) {
    const Environment forced("GST_CL_SCHEDULE", schedule);
    Layer& layer = Layer::install();
    ElementHarness harness(file.describe());
    CHECK_EQUAL(filter_gray_level(harness), 255);
    CHECK(layer.get_launched_kernels().contains("gstcl_user_function"));
  }
}

TEST(test_file_encodings_give_the_same_result) {
  const KernelFile file(
      "\xEF\xBB\xBF// caf\xE9 PARAMETER(unused)\r\n/* #pragma parameter x */\r\n"
      "#pragma parameter level 0.2f // gray\r\n" +
      make_function("PARAMETER( level )") + "// end");
  ElementHarness harness(file.describe());
  CHECK_EQUAL(filter_gray_level(harness), 51);
}

TEST(test_bad_input_is_an_error_that_names_the_cause) {
  const std::string gain = make_function("PARAMETER(gain)");
  for (const auto& [source, properties, cause] : std::vector<std::array<std::string, 3>>{
           {"\n\n" + make_function("missing"), "", "effect.cl:3:46: "},
           {make_function("LANES"), "", "undeclared identifier 'LANES'"},
           {gain, "", "'gain' of "},
           {gain, "parameters=p,gain=1,gian=2", "'gian' is not declared"},
           {gain, "parameters=p,gain=high", "'gain' must be a finite number"},
           {gain, "parameters=p,gain=(double)inf", "'gain' must be a finite number"},
           {"#pragma parameter gain 0,5\n" + gain, "", "gain 0,5' must have the form"},
           {"#include <a.h>\n" + gain, "", "#include"},
           {"// process_pixel", "", "must define"},
           {std::string("\xFF\xFE"
                        "f\0l\0",
                        6),
            "", "Save it as UTF-8"},
           {gain + std::string(1 << 20, ' '), "", "limit of 1 MiB"},
           {"", "location=absent.cl", "absent.cl: "}}) {
    const KernelFile file(source);
    const std::string error = get_start_error(file.describe() + " " + properties);
    CHECK_MENTIONS(error, cause);
    CHECK(!error.contains("driver"));
  }
}

TEST(test_function_changes_between_frames_and_survives_errors) {
  ElementHarness harness("clkernel");
  CHECK_EQUAL(filter_gray_level(harness), 0);
  harness.set("source", make_function("0.2f"));
  wait_for_gray_level(harness, 0, 51);
  harness.set("source", make_function("0.4f"));
  harness.set("source", "\n" + make_function("missing"));
  CHECK_MENTIONS(pop_message(harness.bus(), GST_MESSAGE_WARNING, kCompileTimeout), "<source>:2:46");
  wait_for_gray_level(harness, 51, 102);
  CHECK_NO_ERROR(harness.message());
}

TEST(test_parameters_change_without_a_build) {
  const Layer& layer = Layer::install();
  const Environment cache("GST_CL_PROGRAM_CACHE", "off");
  const KernelFile file("#pragma parameter level 1\n" + make_function("PARAMETER(level) / 255"));
  ElementHarness harness(file.describe());
  CHECK_EQUAL(filter_gray_level(harness), 1);
  const long build_count = layer.source_program_count;
  for (int level = 2; level < 30; ++level) {
    harness.set("parameters", format_string("p,level=%d", level));
    CHECK_EQUAL(filter_gray_level(harness), level);
  }
  harness.set("parameters", "p,levle=3");
  CHECK_MENTIONS(harness.message(GST_MESSAGE_WARNING), "'levle' is not declared");
  CHECK_EQUAL(filter_gray_level(harness), 29);
  CHECK_EQUAL(layer.source_program_count, build_count);
}

TEST(test_function_and_parameters_change_in_either_order) {
  const KernelFile file(make_function("PARAMETER(a) / 255"));
  ElementHarness harness(file.describe() + " parameters=p,a=10");
  CHECK_EQUAL(filter_gray_level(harness), 10);
  harness.set("source", make_function("PARAMETER(b) / 255"));
  harness.set("parameters", "p,b=20");
  wait_for_gray_level(harness, 10, 20);
  harness.set("parameters", "p,a=30");
  harness.set("location", file.path);
  wait_for_gray_level(harness, 20, 30);
  harness.set("source", make_function("0.2f"));
  wait_for_gray_level(harness, 30, 51);
}

TEST(test_programs_of_previous_functions_are_freed) {
  const Layer& layer = Layer::install();
  const Environment schedule("GST_CL_SCHEDULE", "baseline");
  ElementHarness harness("clkernel");
  int level = filter_gray_level(harness);
  long most_references = 0;
  for (int edit = 0; edit < (is_long_run() ? 500 : 16); ++edit) {
    // The long run compiles each function. Otherwise all but two are in the disk cache.
    const int next = 1 + edit % (is_long_run() ? 251 : 2);
    harness.set("source", make_function(format_string("%d / 255.0f", next)));
    wait_for_gray_level(harness, std::exchange(level, next), next);
    gst_pad_peer_query(harness.harness()->srcpad, Ref(gst_query_new_drain()).get());
    if (edit < 6) most_references = std::max<long>(most_references, layer.references);
  }
  CHECK(layer.references <= most_references + 2);
}

}  // namespace
}  // namespace gstcl::test
