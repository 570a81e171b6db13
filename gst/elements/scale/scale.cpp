#include "gst/elements/convert/conversion.hpp"
#include "gst/elements/elements.hpp"
#include "gst/elements/scale/scale_passes.hpp"

namespace gstcl {
namespace {

class Scale {
 public:
  struct Settings : ScaleStyle {
    int width = 0;
    int height = 0;
    bool adds_borders = true;
    GstVideoOrientationMethod direction = GST_VIDEO_ORIENTATION_IDENTITY;
    GstVideoOrientationMethod tag_orientation = GST_VIDEO_ORIENTATION_IDENTITY;
  };

  static constexpr ElementInfo kInfo{
      .name = "clscale",
      .type_name = "GstCLScale",
      .long_name = "OpenCL scaler",
      .classification = "Filter/Converter/Video/Scaler/Colorspace",
      .description =
          "Resizes, crops, rotates and letterboxes, and converts the format and colorimetry",
      .converts = true,
      .converts_colors = true,
      .reshapes = true,
      .scales_crops = true};

  static std::vector<Property<Settings>> get_properties() {
    return {
        make_property({"width", "Width",
                       "Output width. 0 uses the width that downstream requests, else derives it "
                       "from the height, else keeps the input's"},
                      &Settings::width, 0, kMaxDimension),
        make_property({"height", "Height",
                       "Output height. 0 uses the height that downstream requests, else derives it "
                       "from the width, else keeps the input's"},
                      &Settings::height, 0, kMaxDimension),
        make_property<Settings, ScaleMethod>(
            {"method", "Method", "The resampling filter"}, &Settings::method,
            register_enum("GstCLScaleMethod", {{"lanczos", "Lanczos with three lobes"},
                                               {"bicubic", "Catmull-Rom"},
                                               {"bilinear", "A triangle"},
                                               {"area", "The mean of the area under each pixel"},
                                               {"nearest", "The nearest sample"}})),
        make_property({"add-borders", "Add borders",
                       "Keep the display aspect ratio by letterboxing, if the output has another"},
                      &Settings::adds_borders),
        make_property<Settings>(
            {"border-color", "Border color", "The color of the borders, as 0xAARRGGBB"},
            &Settings::border_color),
        make_property({"video-direction", "Video direction",
                       "Rotation and flipping. auto follows the image-orientation tag"},
                      &Settings::direction, GST_TYPE_VIDEO_ORIENTATION_METHOD)};
  }

  static SizeRange get_output_range(const Settings& settings, Axis axis, int input) {
    const int requested = axis == kWidth ? settings.width : settings.height;
    return {requested ? requested : 1, requested ? requested : kMaxDimension, input};
  }

  static bool is_transposing(const Settings& settings) {
    return get_orientation(settings).is_transposing;
  }

  static bool is_identity(const Settings& settings) {
    return get_orientation(settings).is_identity();
  }

  static PositionMap get_position_map(const Settings& settings, const StreamFormat& input,
                                      const StreamFormat& output) {
    return get_geometry(settings, input, output).get_position_map();
  }

  static Result<PassList> configure_passes(const Settings& settings, const StreamFormat& input,
                                           const StreamFormat& output,
                                           const DeviceProfile& profile) {
    const ScaleGeometry geometry = get_geometry(settings, input, output);
    if (!input.window && input.info.width == output.info.width &&
        input.info.height == output.info.height && geometry.get_position_map() == PositionMap())
      return PassList{{make_conversion_pass(profile, input, output)}};
    return make_scale_passes(profile, settings, geometry, input, output);
  }

 private:
  static Orientation get_orientation(const Settings& settings) {
    return Orientation(settings.direction == GST_VIDEO_ORIENTATION_AUTO ? settings.tag_orientation
                                                                        : settings.direction);
  }

  static ScaleGeometry get_geometry(const Settings& settings, const StreamFormat& input,
                                    const StreamFormat& output) {
    return {input, output.info, get_orientation(settings), settings.adds_borders};
  }
};

}  // namespace

ElementDefinition define_scale() { return define_element<Scale>(); }

}  // namespace gstcl
