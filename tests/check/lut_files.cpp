// LUT file dialects, layouts and errors.
#include <spng.h>

#include <clocale>
#include <fstream>
#include <map>

#ifdef HAVE_OCIO
#include <OpenColorIO/OpenColorIO.h>
#endif

#include "gst/lut/lut_file.hpp"
#include "tests/check/check.hpp"
#include "tests/reference/color.hpp"
#include "tests/support/pipeline.hpp"
#include "tests/support/process.hpp"

namespace gstcl::test {
namespace {

Rgba identity(Rgba color) { return color; }

std::string replace_all(const std::string& original, const char* pattern, const char* with) {
  g_autoptr(GRegex) regex = g_regex_new(
      pattern, static_cast<GRegexCompileFlags>(G_REGEX_MULTILINE | G_REGEX_RAW), {}, nullptr);
  g_autofree char* result = g_regex_replace(regex, original.c_str(), -1, 0, with, {}, nullptr);
  return result;
}

Result<Lut> load(const std::string& name, const std::string& content,
                 LutLayout layout = LutLayout::kAuto) {
  return load_lut(TemporaryDirectory().write(name, content), layout);
}

std::string get_load_error(const std::string& name, const std::string& content,
                           LutLayout layout = LutLayout::kAuto) {
  const auto lut = load(name, content, layout);
  return lut ? "it loads" : lut.error().message;
}

void check_file(const std::string& path, const Transform& transform,
                const char* interpolation = "tetrahedral") {
  Random random(1);
  ElementHarness harness(format_string("cllut interpolation=%s", interpolation));
  harness.set("location", path);
  const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {96, 64}, random);
  const auto mismatch = find_mismatch(harness.filter(input), graded(input, transform));
  fail_if(mismatch.has_value(), "%s: %s", path.c_str(), mismatch.value_or("").c_str());
}

void check_content(const std::string& name, const std::string& content,
                   const Transform& transform) {
  check_file(TemporaryDirectory().write(name, content), transform);
}

Transform each_channel(double (*curve)(double)) {
  return
      [=](Rgba color) { return Rgba{curve(color[0]), curve(color[1]), curve(color[2]), color[3]}; };
}

TEST(test_cube_formatting_variants_are_equal) {
  const std::string clean = format_cube(teal_and_orange, 3);
  const Lut expected = *load("look.cube", clean);
  for (const std::string& saved :
       {replace_all(clean, "\n", "\r\n"), replace_all(clean, "\n", "\r"), "\xEF\xBB\xBF" + clean,
        replace_all(clean, " ", "\t"), replace_all(clean, "^(.)", "  \\1"),
        replace_all(clean, "LUT_3D_SIZE", "lut_3d_size"),
        replace_all(clean, "\n", " \n\n# 1 2 3\n"), replace_all(clean, "\n", " # note\n"),
        clean.substr(0, clean.size() - 1), "TITLE \"Gr\xC3\xBCn #2\"\n" + clean,
        "TITLE \"Gr\xFCn\"\n" + clean, "BMD_TITLE Gen 5 Film to Video\n" + clean,
        replace_all(clean, "SIZE 3", "SIZE 3\nVendor 1 2 3"), replace_all(clean, " 0\\.", " ."),
        replace_all(clean, " (\\d)", " +\\1"), replace_all(clean, "0\\.(\\d{6})", "\\1e-06")}) {
    const auto lut = load("LOOK.CUBE", saved);
    fail_unless(lut && *lut == expected, "%s", saved.c_str());
  }
}

TEST(test_parsing_is_locale_independent) {
  const TemporaryDirectory directory;
  CHECK(run_command("localedef -i de_DE -f UTF-8 " + (directory.path() / "de_DE.UTF-8").string())
            .succeeded);
  const Environment locales("LOCPATH", directory.path().c_str());
  CHECK(std::setlocale(LC_ALL, "de_DE.UTF-8"));
  CHECK(format_string("%.1f", 0.5) == "0,5");
  check_content("look.cube", format_cube(teal_and_orange, 5), sampled(teal_and_orange, 5));
}

TEST(test_domains_and_ranges_scale_the_input) {
  const std::string cube = format_cube(identity, 2);
  for (const std::string& content :
       {"DOMAIN_MAX 2 2 2\n" + cube, replace_all(cube, "SIZE 2", "SIZE 2\nDOMAIN_MAX 2 2 2"),
        "LUT_3D_INPUT_RANGE 0 2\n" + cube}) {
    check_content("half.cube", content, each_channel([](double v) { return v / 2; }));
  }
  check_content("stray.cube", "LUT_1D_INPUT_RANGE -1 3\n" + format_cube(invert, 2), invert);
}

TEST(test_shaper_applies_before_the_cube) {
  const auto swap_and_dim = [](Rgba c) { return Rgba{c[2], c[1] / 2, c[0], c[3]}; };
  check_content(
      "both.cube",
      replace_all(format_cube(swap_and_dim, 2), "SIZE 2", "SIZE 2\nLUT_1D_SIZE 2\n1 1 1\n0 0 0"),
      [&](Rgba c) { return swap_and_dim(invert(c)); });
}

TEST(test_video_range_keywords_have_their_documented_meaning) {
  const std::string cube = format_cube(identity, 2);
  check_content("in.cube", "LUT_IN_VIDEO_RANGE\n" + cube,
                each_channel([](double v) { return (64 + 876 * v) / 1023; }));
  check_content("out.cube", "LUT_OUT_VIDEO_RANGE\n" + cube,
                each_channel([](double v) { return (1023 * v - 64) / 876; }));
  check_content("both.cube", "LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\n" + format_cube(invert, 2),
                each_channel([](double v) { return (1023 - 2 * 64 - 876 * v) / 876; }));
}

TEST(test_values_beyond_the_range_are_clamped_only_at_output) {
  const Transform stretch = each_channel([](double v) { return 1.3 * v - 0.1; });
  check_content("wide.cube", format_cube(stretch, 2), stretch);
  check_content("wide.cube", "LUT_1D_SIZE 2\n-0.1 -0.1 -0.1\n1.2 1.2 1.2\n", stretch);
}

TEST(test_cube_errors_name_file_line_and_cause) {
  const std::string cube = format_cube(identity, 2);
  const std::vector<std::pair<std::string, const char*>> cases{
      {replace_all(cube, "^1.000000 0.000000 0.000000", "nan 0.000000 0.000000"),
       ":3: 'nan' is not a finite number"},
      {replace_all(cube, "^1.000000 0.000000 0.000000", "1 1e999 0.0000000000"),
       ":3: '1e999' is not a finite"},
      {replace_all(cube, "^1.000000 1.000000 1.000000\n", ""),
       ":8: The file ends after 7 of its 8 rows"},
      {cube + "1 1 1\n", ":10: The file has more than the 8 rows"},
      {replace_all(cube, "\\.", ","), ":2: '0,000000' has a comma"},
      {cube.substr(0, cube.size() - 10), ":9: The line needs 3 numbers, but has 2"},
      {"LUT_3D_SIZE 257\n", ":1: '257' is not a whole number from 2 to 256"},
      {"LUT_1D_SIZE 65537\n", ":1: '65537' is not a whole number from 2 to 65536"},
      {"LUT_3D_SIZE 256\n0 0 0\n", ":1: The file is too short for the 16777216 rows"},
      {"LUT_3D_INPUT_RANGE 1 1\n" + cube, ":1: The input's maximum must be above"},
      {"LUT_4D_SIZE 2\n" + cube, ":1: 'LUT_4D_SIZE' is not a .cube keyword"},
      {replace_all(cube, "SIZE", "SZIE"), ":2: Rows must follow a LUT_1D_SIZE or LUT_3D_SIZE"},
      {replace_all(cube, "^1.000000 0.000000 0.000000", "BMD_TITLE too late, after a row"),
       ":3: 'BMD_TITLE' is not a .cube keyword"},
      {"0 0 0\n", ":1: Rows must follow"},
      {std::string("\xFF\xFEL\0U\0T\0", 8), ":1: This is not plain text"},
      {"", ":1: The file has no LUT_1D_SIZE"}};
  for (const auto& [content, cause] : cases)
    CHECK_MENTIONS(get_load_error("bad.cube", content), format_string("bad.cube%s", cause));
  CHECK_MENTIONS(get_load_error("look.txt", cube), "must end in .cube, .3dl or .png");
}

TEST(test_unreadable_file_fails_startup) {
  const TemporaryDirectory directory;
  std::filesystem::resize_file(directory.write("huge.cube", ""), size_t{2} << 30);
  for (const auto& [name, cause] : {std::pair{"absent%s.cube", "absent%s.cube: No such file"},
                                    {"", "is a directory"},
                                    {"huge.cube", "larger than the limit"}}) {
    const Pipeline pipeline("videotestsrc ! cllut name=lut ! fakesink");
    g_object_set(pipeline.element("lut"), "location", (directory.path() / name).c_str(), nullptr);
    CHECK_MENTIONS(pipeline.run(), cause);
  }
}

TEST(test_errors_have_resource_error_codes) {
  const TemporaryDirectory directory;
  for (const auto& [path, code] :
       {std::pair<std::string, int>{directory.path() / "absent.cube", GST_RESOURCE_ERROR_NOT_FOUND},
        {directory.path(), GST_RESOURCE_ERROR_OPEN_READ},
        {directory.write("bad.cube", "LUT_3D_SIZE x"), GST_RESOURCE_ERROR_READ},
        {directory.write("bad.png", "text"), GST_RESOURCE_ERROR_READ}}) {
    const auto lut = load_lut(path, LutLayout::kAuto);
    CHECK(!lut && lut.error().domain == GST_RESOURCE_ERROR);
    CHECK_EQUAL(lut.error().code, code);
  }
}

TEST(test_bad_file_while_playing_is_a_warning) {
  Random random(2);
  const TemporaryDirectory directory;
  const Picture input = noise(GST_VIDEO_FORMAT_RGBA, {20, 20}, random);
  ElementHarness harness("cllut");
  harness.set("location", directory.write("good.cube", format_cube(invert, 2)));
  harness.filter(input);
  harness.set("location", directory.write("bad.cube", "LUT_3D_SIZE x"));
  CHECK_MENTIONS(harness.message(GST_MESSAGE_WARNING), "bad.cube:1: 'x'");
  CHECK_PICTURE(harness.filter(input), graded(input, invert));
  CHECK(harness.message().empty());
}

TEST(test_bad_file_in_python_after_cv2_is_a_bus_error) {
  if (!run_command("/usr/bin/python3 -c 'import cv2, gi'").succeeded)
    return skip_test(SkipKind::kMissingDependency, "Python lacks cv2 or gi");
  const TemporaryDirectory directory;
  const std::string script = directory.write("app.py", R"(import cv2, gi, sys
gi.require_version("Gst", "1.0")
from gi.repository import Gst
Gst.init(None)
pipeline = Gst.parse_launch("videotestsrc ! cllut name=lut ! fakesink")
pipeline.get_by_name("lut").props.location = sys.argv[1]
pipeline.set_state(Gst.State.PLAYING)
print(pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR).parse_error()[0].message)
pipeline.set_state(Gst.State.NULL)
)");
  const Outcome outcome = run_command("/usr/bin/python3 " + script + " " +
                                      directory.write("bad.cube", "LUT_3D_SIZE 1e99"));
  CHECK(outcome.succeeded);
  CHECK_MENTIONS(outcome.output, "bad.cube:1:");
}

Rgba in_gamut_transform(Rgba c) {
  return {c[0] * (0.5 + 0.5 * c[1]), 0.2 + 0.7 * c[1] * c[1], 1 - 0.6 * c[2] - 0.3 * c[0], c[3]};
}

std::string make_3dl_rows(int size, int full_scale,
                          const Transform& transform = in_gamut_transform) {
  std::string rows;
  for (int i = 0; i < size * size * size; ++i) {
    const std::array index{i / size / size, i / size % size, i % size};
    const Rgba entry =
        transform({index[0] / (size - 1.0), index[1] / (size - 1.0), index[2] / (size - 1.0)});
    rows += format_string("%ld %ld %ld\n", std::lround(entry[0] * full_scale),
                          std::lround(entry[1] * full_scale), std::lround(entry[2] * full_scale));
  }
  return rows;
}

TEST(test_each_dialect_of_3dl_loads) {
  const Transform transform = sampled(in_gamut_transform, 5);
  const std::string mesh = "0 256 512 768 1023\n";
  for (const std::string& content :
       {make_3dl_rows(5, 1023), "# note\r\n" + mesh + make_3dl_rows(5, 65535),
        "3DMESH\nMesh 2 12\n" + mesh + make_3dl_rows(5, 4095) + "\nLUT8\ngamma 1.0\n"}) {
    check_content("look.3dl", content, transform);
  }
  CHECK_MENTIONS(get_load_error("cut.3dl", mesh + make_3dl_rows(4, 1023)),
                 "cut.3dl:65: The file ends after 64 rows");
  CHECK_MENTIONS(get_load_error("float.3dl", "0.5 0.5 0.5\n"),
                 "float.3dl:1: '0.5' is not a whole number");
}

TEST(test_3dl_uses_declared_depth_if_values_fit) {
  const std::string mesh = "0 256 512 768 1023\n";
  const Transform darken = each_channel([](double v) { return 0.45 * v; });
  check_content("dark.3dl", "3DMESH\nMesh 2 12\n" + mesh + make_3dl_rows(5, 4095, darken), darken);
  const Transform transform = sampled(in_gamut_transform, 5);
  check_content("deep.3dl", "3DMESH\nMesh 2 14\n" + mesh + make_3dl_rows(5, 16383), transform);
  check_content("wrong.3dl", "3DMESH\nMesh 2 10\n" + mesh + make_3dl_rows(5, 4095), transform);
}

struct PngShape {
  LutLayout layout;
  int size = 64;
  int width = 512;
  int depth = 8;
  bool has_alpha = false;
  // Whether the first row of tiles is at the bottom.
  bool is_bottom_up = false;
};

// The lattice point that a pixel stores.
std::array<int, 3> get_lattice_point(PngShape shape, int x, int y) {
  const int size = shape.size;
  const int i = y * shape.width + x;
  if (shape.layout == LutLayout::kHald) return {i % size, i / size % size, i / size / size};
  const int column_count = shape.width / size;
  const int tile_row = shape.is_bottom_up ? size / column_count - 1 - y / size : y / size;
  const int tile = tile_row * column_count + x / size;
  const int from_top = y % size;
  const int from_bottom = size - 1 - from_top;
  switch (shape.layout) {
    case LutLayout::kTiledGreenUp:
      return {x % size, from_bottom, tile};
    case LutLayout::kGreenTiles:
      return {x % size, tile, from_top};
    case LutLayout::kGreenTilesBlueUp:
      return {x % size, tile, from_bottom};
    default:
      return {x % size, from_top, tile};
  }
}

std::string encode_png(PngShape shape, const Transform& transform) {
  const int height = shape.size * shape.size * shape.size / shape.width;
  std::vector<guint8> bytes;
  for (int i = 0; i < shape.width * height; ++i) {
    const auto [r, g, b] = get_lattice_point(shape, i % shape.width, i / shape.width);
    const Rgba entry =
        transform({r / (shape.size - 1.0), g / (shape.size - 1.0), b / (shape.size - 1.0), 0.5});
    for (int c = 0; c < (shape.has_alpha ? 4 : 3); ++c) {
      const long code = std::lround(entry.at(c) * ((1 << shape.depth) - 1));
      if (shape.depth == 16) bytes.push_back(code >> 8);
      bytes.push_back(code & 0xff);
    }
  }
  spng_ctx* encoder = spng_ctx_new(SPNG_CTX_ENCODER);
  spng_ihdr header{static_cast<uint32_t>(shape.width), static_cast<uint32_t>(height),
                   static_cast<uint8_t>(shape.depth),
                   static_cast<uint8_t>(shape.has_alpha ? SPNG_COLOR_TYPE_TRUECOLOR_ALPHA
                                                        : SPNG_COLOR_TYPE_TRUECOLOR)};
  spng_set_option(encoder, SPNG_ENCODE_TO_BUFFER, 1);
  spng_set_ihdr(encoder, &header);
  CHECK_EQUAL(
      spng_encode_image(encoder, bytes.data(), bytes.size(), SPNG_FMT_RAW, SPNG_ENCODE_FINALIZE),
      0);
  size_t size = 0;
  int error = 0;
  g_autofree void* file = spng_get_png_buffer(encoder, &size, &error);
  spng_ctx_free(encoder);
  return {static_cast<char*>(file), size};
}

// Rounding the entries to 8 bits is a property of the file, so the reference includes it.
Rgba quantized_transform(Rgba color) {
  color = in_gamut_transform(color);
  for (size_t c = 0; c < 3; ++c) color.at(c) = std::round(color.at(c) * 255 + 1e-6) / 255;
  return color;
}

TEST(test_hald_and_tiled_layouts_are_detected) {
  using enum LutLayout;
  for (const PngShape shape : {PngShape{kHald},
                               {kTiled},
                               {kHald, 64, 512, 16, true},
                               {kTiled, 64, 512, 16},
                               {kTiled, 16, 64, 8, true},
                               {kTiled, 16, 256}}) {
    check_content("look.PNG", encode_png(shape, quantized_transform),
                  sampled(quantized_transform, shape.size));
  }
}

// Strips, a column and grids of size 16 in `layout`.
std::vector<PngShape> get_tile_shapes(LutLayout layout) {
  std::vector<PngShape> shapes;
  for (const int width : {256, 16, 64, 128}) {
    shapes.push_back({layout, 16, width});
    if (layout == LutLayout::kTiledGreenUp || layout == LutLayout::kGreenTilesBlueUp)
      shapes.push_back({.layout = layout, .size = 16, .width = width, .is_bottom_up = true});
  }
  return shapes;
}

TEST(test_tile_axes_are_detected) {
  using enum LutLayout;
  const Transform transform = [](Rgba c) {
    return Rgba{0.8 * c[0] + 0.2 * c[1], 0.1 * c[0] + 0.8 * c[1] * c[1],
                0.2 + 0.5 * c[2] + 0.1 * c[1], c[3]};
  };
  const Lut expected = *load("look.png", encode_png({kHald, 16, 64}, transform), kHald);
  for (const LutLayout layout : {kTiled, kTiledGreenUp, kGreenTiles, kGreenTilesBlueUp}) {
    for (const PngShape shape : get_tile_shapes(layout)) {
      note_context(format_string("layout %d, width %d", std::to_underlying(layout), shape.width));
      CHECK(load("look.png", encode_png(shape, transform)).value_or(Lut()) == expected);
    }
  }
  check_content("unity.png", encode_png({kTiledGreenUp, 16, 256}, transform),
                sampled(transform, 16));
}

TEST(test_inverting_luts_keep_the_default_axes_unless_forced) {
  using enum LutLayout;
  const Lut expected = *load("invert.png", encode_png({kHald, 16, 64}, invert), kHald);
  CHECK(load("invert.png", encode_png({kTiled, 16, 256}, invert)).value_or(Lut()) == expected);
  for (const LutLayout layout : {kTiled, kTiledGreenUp, kGreenTiles, kGreenTilesBlueUp}) {
    CHECK(load("invert.png", encode_png({layout, 16, 256}, invert), layout).value_or(Lut()) ==
          expected);
  }
}

TEST(test_identity_files_load_as_identity) {
  const std::string cube = format_cube(identity, 17);
  const std::string wide_cube =
      format_cube(each_channel([](double v) { return 1.2 * v - 0.1; }), 5);
  const auto autodesk_code = [](double v) { return std::min(1.0, v * 1024 / 1023); };
  for (const auto& [name, content] : std::vector<std::pair<const char*, std::string>>{
           {"plain.cube", cube},
           {"rounded.cube", replace_all(format_cube(identity, 4), "(\\.\\d{4})\\d+", "\\1")},
           {"1d.cube", "LUT_1D_SIZE 3\n0 0 0\n.5 .5 .5\n1 1 1\n"},
           {"shaper.cube",
            replace_all(wide_cube, "SIZE 5",
                        "SIZE 5\nLUT_1D_SIZE 2\nLUT_1D_INPUT_RANGE -0.1 1.1\n0 0 0\n1 1 1")},
           {"wide.cube", "LUT_3D_INPUT_RANGE -0.1 1.1\n" + wide_cube},
           {"video.cube", "LUT_IN_VIDEO_RANGE\nLUT_OUT_VIDEO_RANGE\n" + cube},
           {"plain.3dl", make_3dl_rows(17, 1023, identity)},
           {"deep.3dl", "Mesh 4 14\n" + make_3dl_rows(17, 16383, identity)},
           {"autodesk.3dl", make_3dl_rows(17, 1023, each_channel(autodesk_code))},
           {"hald.png", encode_png({LutLayout::kHald}, identity)},
           {"deep.png", encode_png({LutLayout::kTiled, 17, 289, 16}, identity)},
           {"unity.png", encode_png({LutLayout::kTiledGreenUp, 16, 256}, identity)}}) {
    const auto lut = load(name, content);
    CHECK_THAT(lut && lut->is_identity(), name);
  }
}

TEST(test_nearly_identical_files_keep_their_table) {
  const auto narrow = each_channel([](double v) { return 0.1 + 0.8 * v; });
  const auto dim = each_channel([](double v) { return v * 254 / 255; });
  for (const auto& [name, content] : std::vector<std::pair<const char*, std::string>>{
           {"one-entry.cube",
            replace_all(format_cube(identity, 3), "^0.500000 0.500000 0.500000", ".5 .5 .5003")},
           {"clamping.cube", "LUT_3D_INPUT_RANGE 0.1 0.9\n" + format_cube(narrow, 2)},
           {"shaper.cube", replace_all(format_cube(identity, 2), "SIZE 2",
                                       "SIZE 2\nLUT_1D_SIZE 3\n0 0 0\n.4 .4 .4\n1 1 1")},
           {"dim.3dl", make_3dl_rows(5, 1022, identity)},
           {"dim.png", encode_png({LutLayout::kTiled, 16, 256}, dim)}}) {
    const auto lut = load(name, content);
    CHECK_THAT(lut && !lut->is_identity(), name);
  }
}

TEST(test_identity_file_preserves_out_of_range_luma) {
  const TemporaryDirectory directory;
  Picture input(GST_VIDEO_FORMAT_I420, {6, 2});
  input.fill([](int c, int x, int) { return c == 0 ? std::array{4, 240, 254}.at(x % 3) : 128; });
  ElementHarness harness("cllut");
  harness.set("location", directory.write("identity.cube", format_cube(identity, 17)));
  CHECK(harness.filter(input) == input);
}

TEST(test_ambiguous_image_requires_layout) {
  Random random(3);
  const TemporaryDirectory directory;
  const std::string path = directory.write(
      "noise.png", encode_png({LutLayout::kHald, 16, 64}, [&](Rgba) {
        return Rgba{random.between(0.0, 1.0), random.between(0.0, 1.0), random.between(0.0, 1.0)};
      }));
  const auto run = [](const std::string& properties) {
    return Pipeline("videotestsrc num-buffers=1 ! cllut " + properties + " ! fakesink").run();
  };
  CHECK_MENTIONS(run("location=" + path), "Set 'layout' to hald or tiled");
  CHECK(run("location=" + path + " layout=hald").empty());
  CHECK(run("layout=tiled location=" + path).empty());
}

TEST(test_png_errors_name_the_cause) {
  const std::string strip = encode_png({LutLayout::kTiled, 16, 256}, in_gamut_transform);
  CHECK_MENTIONS(get_load_error("cut.png", strip.substr(0, strip.size() / 2)),
                 "cut.png: The PNG image is truncated");
  CHECK_MENTIONS(get_load_error("text.png", "LUT_3D_SIZE 2 and so on, and on, and on"),
                 "invalid signature");
  CHECK_MENTIONS(get_load_error("strip.png", strip, LutLayout::kHald), "must be square");
  CHECK_MENTIONS(
      get_load_error("photo.png", encode_png({LutLayout::kHald, 16, 100}, in_gamut_transform)),
      "100x40 image does not hold a cube");
}

TEST(test_real_pictures_match_an_independent_decoder) {
  using enum LutLayout;
  for (const auto& [name, shape] : {std::pair{"gpuimage_amatorka_tiled.png", PngShape{kTiled}},
                                    {"lutgen_hald_gruvbox.png", {kHald}},
                                    {"pillowlut_hald4.png", {kHald, 16, 64}}}) {
    const auto path = find_shared_file(format_string("luts/%s", name));
    if (!path) return;
    const Pipeline decoder("filesrc location=\"" + *path + "\" ! pngdec ! appsink name=sink");
    decoder.play();
    const Picture image = read_picture(decoder.pull("sink"));
    std::map<std::array<int, 3>, Rgba> lattice;
    for (int i = 0; i < shape.width * shape.width; ++i) {
      Rgba& entry = lattice[get_lattice_point(shape, i % shape.width, i / shape.width)];
      for (size_t c = 0; c < 3; ++c)
        entry.at(c) = image.components[c].samples[i] / (1.0 * image.max());
    }
    const int last = shape.size - 1;
    const auto index = [&](double level) { return static_cast<int>(std::lround(level * last)); };
    check_file(
        *path,
        sampled([&](Rgba at) { return lattice.at({index(at[0]), index(at[1]), index(at[2])}); },
                shape.size));
  }
}

#ifdef HAVE_OCIO

void check_against_ocio(const std::string& path) {
  namespace ocio = OCIO_NAMESPACE;
  // OpenColorIO refuses a title beside Resolve's keywords.
  const TemporaryDirectory directory;
  const std::string content(std::istreambuf_iterator<char>(std::ifstream(path).rdbuf()), {});
  const std::string untitled =
      directory.write(std::filesystem::path(path).filename(), replace_all(content, "^TITLE.*", ""));
  for (const bool trilinear : {false, true}) {
    const auto file = ocio::FileTransform::Create();
    file->setSrc(untitled.c_str());
    file->setInterpolation(trilinear ? ocio::INTERP_LINEAR : ocio::INTERP_BEST);
    const auto processor = ocio::Config::CreateRaw()->getProcessor(file)->getOptimizedCPUProcessor(
        ocio::OPTIMIZATION_NONE);
    const auto transform = [&](Rgba color) {
      std::array rgb{static_cast<float>(color[0]), static_cast<float>(color[1]),
                     static_cast<float>(color[2])};
      processor->applyRGB(rgb.data());
      return Rgba{rgb[0], rgb[1], rgb[2], color[3]};
    };
    check_file(path, transform, trilinear ? "trilinear" : "tetrahedral");
  }
}

TEST(test_generated_files_match_opencolorio) {
  const TemporaryDirectory directory;
  check_against_ocio(directory.write("large.cube", format_cube(teal_and_orange, 65)));
  check_against_ocio(
      directory.write("shaped.3dl", "0 100 400 800 1023\n" + make_3dl_rows(5, 4095)));
}

TEST(test_real_files_match_opencolorio) {
  const auto directory = find_shared_file("luts");
  if (!directory) return;
  int checked = 0;
  for (const auto& file : std::filesystem::directory_iterator(*directory)) {
    if (file.path().filename() == "ocio_invalid_truncated.3dl") {
      CHECK_MENTIONS(load_lut(file.path(), {}).error().message, "ends after 369 rows");
    } else if (file.path().extension() != ".png") {
      check_against_ocio(file.path());
      ++checked;
    }
  }
  CHECK(checked >= 19);
}

#else

TEST(test_files_match_opencolorio) {
  skip_test(SkipKind::kMissingDependency, "built without OpenColorIO");
}

#endif

}  // namespace
}  // namespace gstcl::test
