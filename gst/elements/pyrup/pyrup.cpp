#include "gst/elements/elements.hpp"
#include "gst/elements/pyramid/pyramid_builder.hpp"

namespace gstcl {
namespace {

class PyrUp {
 public:
  struct Settings {
    int levels = 1;
  };

  static constexpr ElementInfo kInfo{
      .name = "clpyrup",
      .type_name = "GstCLPyrUp",
      .long_name = "OpenCL pyramid expansion",
      .classification = "Filter/Converter/Video/Scaler",
      .description =
          "Doubles and blurs the frame, exactly as OpenCV's pyrUp. The "
          "output can be up to 16384x16384"};

  static std::vector<Property<Settings>> get_properties() {
    return {make_property({"levels", "Levels", "The number of 2x enlargements"}, &Settings::levels,
                          1, 14)};
  }

  static SizeRange get_output_range(const Settings& settings, Axis /*axis*/, int input) {
    const int dimension = input << settings.levels;
    return {dimension, dimension, dimension};
  }

  static PositionMap get_position_map(const Settings& settings, const StreamFormat& /*input*/,
                                      const StreamFormat& /*output*/) {
    return make_corner_aligned_map(1 << settings.levels);
  }

  static Result<PassList> configure_passes(const Settings& settings, const StreamFormat& input,
                                           const StreamFormat& output,
                                           const DeviceProfile& profile) {
    PassList list;
    PyramidBuilder builder(list, profile);
    StreamFormat frame = input;
    for (int level = 1; level < settings.levels; ++level)
      frame = builder.upsample_to_scratch(frame);
    builder.add_upsample(frame, output);
    return list;
  }
};

}  // namespace

ElementDefinition define_pyrup() { return define_element<PyrUp>(); }

}  // namespace gstcl
