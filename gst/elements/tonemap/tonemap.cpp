#include "gst/color/colorimetry.hpp"
#include "gst/elements/convert/conversion.hpp"
#include "gst/elements/elements.hpp"

namespace gstcl {
namespace {

class ToneMap {
 public:
  using Settings = ToneMapping;

  static constexpr ElementInfo kInfo{
      .name = "cltonemap",
      .type_name = "GstCLToneMap",
      .long_name = "OpenCL tone mapper",
      .classification = "Filter/Converter/Video",
      .description =
          "Converts HDR and wide-gamut video to SDR with BT.709 primaries, and converts the format",
      .converts = true};

  static std::vector<Property<Settings>> get_properties() {
    return {make_property(
                {"method", "Method", "The tone curve"}, &Settings::curve,
                register_enum("GstCLToneMapMethod",
                              {{"bt2390", "BT.2390's curve, which changes only highlights"},
                               {"hable", "Hable's filmic curve, which darkens the whole picture"},
                               {"clip", "Limit highlights to white, keeping their hue"}})),
            make_property({"source-peak", "Source peak",
                           "The brightest light of the input, in cd/m2. 0 takes MaxCLL, else the "
                           "mastering display's peak, else 1000"},
                          &Settings::source_peak, 0, 10'000)};
  }

  static GstVideoColorimetry get_output_colorimetry(const Settings& /*settings*/,
                                                    const GstVideoInfo& input) {
    const GstVideoColorimetry sdr{
        input.colorimetry.range,
        GST_VIDEO_INFO_IS_YUV(&input) ? GST_VIDEO_COLOR_MATRIX_BT709 : input.colorimetry.matrix,
        GST_VIDEO_TRANSFER_BT709, GST_VIDEO_COLOR_PRIMARIES_BT709};
    return is_same_color_class(input.colorimetry, sdr) ? input.colorimetry : sdr;
  }

  static bool is_identity(const Settings& /*settings*/) { return true; }

  static Result<PassList> configure_passes(const Settings& settings, const StreamFormat& input,
                                           const StreamFormat& output,
                                           const DeviceProfile& profile) {
    return PassList{{make_conversion_pass(profile, input, output, settings)}};
  }
};

}  // namespace

ElementDefinition define_tonemap() { return define_element<ToneMap>(); }

}  // namespace gstcl
