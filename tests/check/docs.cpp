// Checks the manual against the plugin. Its pipelines need an X display.
#include <filesystem>
#include <span>
#include <sstream>

#include "tests/check/check.hpp"
#include "tests/reference/color.hpp"
#include "tests/support/process.hpp"

namespace gstcl::test {
namespace {

namespace fs = std::filesystem;

fs::path get_source_directory() { return g_getenv("CLFILTERS_SOURCE"); }

std::string read_file(const fs::path& file) {
  g_autofree char* content = nullptr;
  CHECK(g_file_get_contents(file.c_str(), &content, nullptr, nullptr));
  return content;
}

std::string replace_all(const std::string& content, const char* pattern, const char* replacement) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, {}, {}, nullptr);
  g_autofree char* result =
      g_regex_replace(regex, content.c_str(), -1, 0, replacement, {}, nullptr);
  return result;
}

std::string extract_between(const std::string& content, const std::string& first, const char* end) {
  const size_t start = content.find(first);
  CHECK_THAT(start != std::string::npos, "the manual lacks " + first);
  return content.substr(start, content.find(end, start + 1) - start);
}

TEST(test_documented_pipelines_run) {
  const TemporaryDirectory directory;
  fs::current_path(directory.path());
  directory.write("look.cube", format_cube(teal_and_orange, 9));
  CHECK(run_command("gst-launch-1.0 videotestsrc num-buffers=5 ! video/x-raw,format=I420 ! x264enc "
                    "! mp4mux name=m ! filesink "
                    "location=clip.mp4 audiotestsrc num-buffers=5 ! audioconvert ! avenc_aac ! m.")
            .succeeded);
  std::string manual = read_file(get_source_directory() / "README.md");
  for (const auto& page : fs::directory_iterator(get_source_directory() / "docs")) {
    if (page.path().extension() == ".md") manual += read_file(page.path());
  }
  directory.write("gain.cl", extract_between(manual, "#pragma parameter gain", "```"));
  manual = replace_all(manual, "/usr/share/gst-clfilters",
                       (get_source_directory() / "examples").c_str());
  // A test pattern replaces the camera, and sources are finite.
  manual = replace_all(replace_all(manual, "v4l2src", "videotestsrc"), "testsrc",
                       "testsrc num-buffers=5");
  // The machine may have no sound card, and the audio path of playbin leaks pads.
  manual = replace_all(manual, "playbin uri", "playbin flags=video audio-sink=fakesink uri");
  std::istringstream lines(replace_all(manual, "\\\\\n", ""));
  int pipelines = 0;
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("gst-launch-1.0 ") && !line.starts_with("ges-launch-1.0 ")) continue;
    // GES leaks with any effect, videobalance included.
    if (line.starts_with("ges")) line.insert(0, "GST_TRACERS= ");
    const Outcome outcome = run_command("sh " + directory.write("pipeline", line));
    CHECK_THAT(outcome.succeeded && outcome.output.find("WARNING") == std::string::npos,
               line + outcome.output);
    ++pipelines;
  }
  CHECK(pipelines >= 5);
}

void check_row(const std::string& row, GParamSpec* spec) {
  if (G_IS_PARAM_SPEC_ENUM(spec)) {
    const GEnumClass& choices = *G_PARAM_SPEC_ENUM(spec)->enum_class;
    for (const GEnumValue& choice : std::span(choices.values, choices.n_values))
      CHECK_MENTIONS(row, format_string("`%s`", choice.value_nick));
  }
  const GValue* default_value = g_param_spec_get_default_value(spec);
  if (G_VALUE_HOLDS_STRING(default_value) || G_VALUE_HOLDS_BOXED(default_value) ||
      GST_VALUE_HOLDS_ARRAY(default_value))
    return;
  g_autofree char* serialized = gst_value_serialize(default_value);
  const std::string value = G_VALUE_HOLDS_DOUBLE(default_value)
                                ? format_string("%g", g_value_get_double(default_value))
                                : serialized;
  CHECK_MENTIONS(replace_all(row, "`", ""), format_string("%s | %s |", spec->name, value.c_str()));
}

TEST(test_property_rows_match_defaults_and_enums) {
  const std::string page = read_file(get_source_directory() / "docs/elements.md");
  for (const ElementTestCase& test_case : each_test_case()) {
    const std::string section =
        extract_between(page, format_string("## %s\n", test_case.factory), "\n## ");
    const Ref element(
        GST_ELEMENT(gst_object_ref_sink(gst_element_factory_make(test_case.factory, nullptr))));
    guint count = 0;
    g_autofree GParamSpec** specs =
        g_object_class_list_properties(G_OBJECT_GET_CLASS(element.get()), &count);
    size_t property_count = 0;
    for (GParamSpec* spec : std::span(specs, count)) {
      if (spec->owner_type != G_OBJECT_TYPE(element.get())) continue;
      check_row(extract_between(section, format_string("\n| `%s` |", spec->name), "\n"), spec);
      ++property_count;
    }
    // No row describes a property that does not exist.
    CHECK_EQUAL(section.size() - replace_all(section, "\n\\| `", "\n| ").size(), property_count);
    CHECK(run_command(format_string("gst-inspect-1.0 %s", test_case.factory)).succeeded);
  }
}

}  // namespace
}  // namespace gstcl::test
