#include "gst/elements/convert/conversion.hpp"
#include "gst/elements/elements.hpp"

namespace gstcl {
namespace {

class Convert {
 public:
  struct Settings {};

  static constexpr ElementInfo kInfo{.name = "clconvert",
                                     .type_name = "GstCLConvert",
                                     .long_name = "OpenCL format converter",
                                     .classification = "Filter/Converter/Video",
                                     .description =
                                         "Converts between RGB, YUV and gray formats, by the caps' "
                                         "colorimetry and chroma siting",
                                     .converts = true,
                                     .converts_colors = true};

  static std::vector<Property<Settings>> get_properties() { return {}; }

  static bool is_identity(const Settings& /*settings*/) { return true; }

  static Result<PassList> configure_passes(const Settings& /*settings*/, const StreamFormat& input,
                                           const StreamFormat& output,
                                           const DeviceProfile& profile) {
    return PassList{{make_conversion_pass(profile, input, output)}};
  }
};

}  // namespace

ElementDefinition define_convert() { return define_element<Convert>(); }

}  // namespace gstcl
