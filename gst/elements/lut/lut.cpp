#include "gst/color/colorimetry.hpp"
#include "gst/elements/elements.hpp"
#include "gst/elements/lut/lut_passes.hpp"
#include "gst/lut/lut_file.hpp"
#include "gst/support/bus.hpp"

namespace gstcl {
namespace {

// The value of `preset` that follows those of LutPreset.
constexpr int kCustomPreset = std::to_underlying(LutPreset::kSepia) + 1;

class LutFilter {
 public:
  // At most one member, the one that was set last, differs from its default.
  struct Source {
    std::vector<int> table;
    LutPreset preset = LutPreset::kIdentity;
    std::string location;
  };

  struct Settings : Source, ColorTransform {
    LutLayout layout = LutLayout::kAuto;
    std::optional<Error> load_error;
    std::string output_colorimetry;
  };

  // It separates fields, because the rows of 4:2:0 chroma alternate between them.
  static constexpr ElementInfo kInfo{
      .name = "cllut",
      .type_name = "GstCLLut",
      .long_name = "OpenCL color lookup",
      .classification = "Filter/Effect/Video",
      .description =
          "Changes colors by a .cube, .3dl or PNG LUT file, a table or "
          "a preset, and converts the format",
      .converts = true};

  static std::vector<Property<Settings>> get_properties() {
    return {make_location_property(),
            make_layout_property(),
            make_table_property(),
            make_preset_property(),
            make_property<Settings, Interpolation>(
                {"interpolation", "Interpolation", "Between the entries of a 3D LUT"},
                &Settings::interpolation,
                register_enum("GstCLLutInterpolation",
                              {{"tetrahedral", "From four entries; keeps grays neutral"},
                               {"trilinear", "From eight entries"}})),
            make_property<Settings>(
                {"strength", "Strength", "Blends from the input (0) to the full effect (1)"},
                &Settings::strength, 0, 1),
            make_colorimetry_property()};
  }

  static Status validate(const Settings& settings) {
    if (settings.output_colorimetry.empty() ||
        parse_colorimetry(settings.output_colorimetry.c_str()))
      return {};
    return make_settings_error(
        format_string("output-colorimetry is '%.80s', which is not a colorimetry such as bt709, "
                      "sRGB or bt2100-pq.",
                      settings.output_colorimetry.c_str()));
  }

  static GstVideoColorimetry get_output_colorimetry(const Settings& settings,
                                                    const GstVideoInfo& input) {
    if (settings.output_colorimetry.empty()) return input.colorimetry;
    GstVideoColorimetry stated =
        parse_colorimetry(settings.output_colorimetry.c_str()).value_or(input.colorimetry);
    // The matrix and range of one family of formats do not apply to another.
    if (!GST_VIDEO_INFO_IS_YUV(&input) || stated.matrix <= GST_VIDEO_COLOR_MATRIX_RGB) {
      stated.matrix = input.colorimetry.matrix;
      stated.range = input.colorimetry.range;
    }
    return stated;
  }

  static bool is_identity(const Settings& settings) {
    return settings.strength == 0 || settings.lut->is_identity();
  }

  static Result<PassList> configure_passes(const Settings& settings, const StreamFormat& input,
                                           const StreamFormat& output,
                                           const DeviceProfile& profile) {
    return make_lut_passes(settings, input, output, profile);
  }

 private:
  using Change = Property<Settings>::Change;

  static Result<Lut> load_source(const Source& source, LutLayout layout) {
    if (!source.location.empty()) return load_lut(source.location, layout);
    if (source.table.empty()) return lut_from_preset(source.preset);
    return lut_from_table(source.table);
  }

  // Loads the LUT on the thread that sets the property, while frames use the previous LUT.
  static Change select_source(const Source& source, LutLayout layout) {
    auto lut = load_source(source, layout);
    const auto error = lut ? std::nullopt : std::optional(lut.error());
    const auto loaded = std::make_shared<const PreparedLut>(std::move(lut).value_or(Lut()));
    return {[=](Settings& settings) {
              static_cast<Source&>(settings) = source;
              settings.layout = layout;
              settings.lut = loaded;
              settings.load_error = error;
            },
            error};
  }

  // A write without effect. It must not clear the error of a source that failed to load.
  static Change keep_source(const Settings& settings) {
    return {[](Settings& /*settings*/) {}, settings.load_error};
  }

  static Property<Settings> make_location_property() {
    const auto parse = [](const GValue* value, const Settings& settings) {
      const char* location = g_value_get_string(value);
      const Source source{.location = location ? location : ""};
      if (source.location.empty() && settings.location.empty()) return keep_source(settings);
      return select_source(source, settings.layout);
    };
    const auto get = [](const Settings& settings, GValue* value) {
      g_value_set_string(value, settings.location.empty() ? nullptr : settings.location.c_str());
    };
    return {
        g_param_spec_string("location", "Location",
                            "A .cube or .3dl file, or a Hald or tiled PNG. It is read each time "
                            "this is set. Replaces the table and the preset",
                            nullptr, kLiveProperty),
        parse, get, true};
  }

  static Property<Settings> make_colorimetry_property() {
    const auto parse = [](const GValue* value, const Settings& /*settings*/) {
      return Change{[name = std::string(g_value_get_string(value) ?: "")](Settings& settings) {
        settings.output_colorimetry = name;
      }};
    };
    const auto get = [](const Settings& settings, GValue* value) {
      const std::string& name = settings.output_colorimetry;
      g_value_set_string(value, name.empty() ? nullptr : name.c_str());
    };
    return {g_param_spec_string(
                "output-colorimetry", "Output colorimetry",
                "The colorimetry that the LUT converts to, such as bt709. Unset, the input's stays",
                nullptr, kLiveProperty),
            parse, get};
  }

  static Property<Settings> make_layout_property() {
    auto row = make_property(
        {"layout", "Layout", "How a PNG file holds its LUT"}, &Settings::layout,
        register_enum(
            "GstCLLutLayout",
            {{"auto", "Detect the layout from the image"},
             {"hald", "A Hald image"},
             {"tiled", "A tile for each blue level; green increases downwards"},
             {"tiled-green-up", "A tile for each blue level; green increases upwards (Unity)"},
             {"green-tiles", "A tile for each green level; blue increases downwards"},
             {"green-tiles-blue-up", "A tile for each green level; blue increases upwards"}}));
    row.spec->flags = kLiveProperty;
    row.parse = [](const GValue* value, const Settings& settings) {
      return select_source(settings, static_cast<LutLayout>(g_value_get_enum(value)));
    };
    row.is_choice = true;
    return row;
  }

  static Property<Settings> make_table_property() {
    const auto parse = [](const GValue* array, const Settings& settings) {
      Source source;
      for (guint i = 0; i < gst_value_array_get_size(array); ++i) {
        source.table.push_back(g_value_get_int(gst_value_array_get_value(array, i)));
      }
      if (source.table.empty() && settings.table.empty()) return keep_source(settings);
      return select_source(source, settings.layout);
    };
    const auto get = [](const Settings& settings, GValue* array) {
      for (const int level : settings.table) {
        GValue value = G_VALUE_INIT;
        g_value_set_int(g_value_init(&value, G_TYPE_INT), level);
        gst_value_array_append_and_take_value(array, &value);
      }
    };
    // With a range of 0 to 255, GObject would reject other values without a bus message.
    GParamSpec* level =
        g_param_spec_int("level", "Level", "0 to 255", G_MININT, G_MAXINT, 0, kLiveProperty);
    return {
        gst_param_spec_array("table", "Table",
                             "Output levels, 0 to 255: 256 for all colors, or 768 as R,G,B "
                             "groups, or 1024 as R,G,B,A groups. Replaces the file and the preset",
                             level, kLiveProperty),
        parse, get, true};
  }

  static Property<Settings> make_preset_property() {
    auto row = make_property<Settings, LutPreset>(
        {"preset", "Preset", "A built-in color transform. Replaces the file and the table"},
        &Settings::preset,
        register_enum("GstCLLutPreset",
                      {{"identity", "No change"},
                       {"invert", "The negative"},
                       {"grayscale", "BT.709 luma"},
                       {"sepia", "The sepia matrix of CSS"},
                       {"custom", "A file or table is in use. Setting this has no effect"}}));
    row.parse = [](const GValue* value, const Settings& settings) {
      const int preset = g_value_get_enum(value);
      if (preset == kCustomPreset) return keep_source(settings);
      return select_source({.preset = static_cast<LutPreset>(preset)}, settings.layout);
    };
    row.get = [](const Settings& settings, GValue* value) {
      const bool is_custom = !settings.location.empty() || !settings.table.empty();
      g_value_set_enum(value, is_custom ? kCustomPreset : std::to_underlying(settings.preset));
    };
    row.is_choice = true;
    return row;
  }
};

}  // namespace

ElementDefinition define_lut() { return define_element<LutFilter>(); }

}  // namespace gstcl
