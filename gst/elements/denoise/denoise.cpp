#include "gst/elements/denoise/denoise_passes.hpp"
#include "gst/elements/elements.hpp"

namespace gstcl {
namespace {

class Denoise {
 public:
  using Settings = DenoiseSettings;

  static constexpr ElementInfo kInfo{
      .name = "cldenoise",
      .type_name = "GstCLDenoise",
      .long_name = "OpenCL temporal denoiser",
      .classification = "Filter/Effect/Video",
      .description =
          "Estimates the noise and the motion, and removes the noise without adding latency"};

  static std::vector<Property<Settings>> get_properties() {
    return {make_property(
                {"sigma", "Sigma",
                 "The standard deviation of white noise, in 8-bit levels. 0 estimates the noise"},
                &Settings::sigma, 0, 255),
            make_property(
                {"strength", "Strength", "Multiplies the noise level of luma. 0 leaves luma alone"},
                &Settings::strength, 0, 10),
            make_property({"chroma-strength", "Chroma strength",
                           "Multiplies the noise level of chroma. 0 leaves chroma alone"},
                          &Settings::chroma_strength, 0, 10),
            make_property({"temporal", "Temporal", "Use the previous frames too"},
                          &Settings::is_temporal)};
  }

  static bool is_identity(const Settings& settings) {
    return settings.strength == 0 && settings.chroma_strength == 0;
  }

  static Result<PassList> configure_passes(const Settings& settings, const StreamFormat& input,
                                           const StreamFormat& output,
                                           const DeviceProfile& profile) {
    return make_denoise_passes(settings, input, output, profile);
  }
};

}  // namespace

ElementDefinition define_denoise() { return define_element<Denoise>(); }

}  // namespace gstcl
