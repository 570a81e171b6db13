#include <algorithm>

#include "gst/elements/elements.hpp"
#include "gst/elements/pyramid/pyramid_builder.hpp"

namespace gstcl {
namespace {

class PyrDown {
 public:
  struct Settings {
    int levels = 1;
  };

  static constexpr ElementInfo kInfo{.name = "clpyrdown",
                                     .type_name = "GstCLPyrDown",
                                     .long_name = "OpenCL pyramid reduction",
                                     .classification = "Filter/Converter/Video/Scaler",
                                     .description =
                                         "Blurs and halves the frame, exactly as OpenCV's pyrDown. "
                                         "Odd dimensions round up, unless "
                                         "downstream requests them rounded down"};

  static std::vector<Property<Settings>> get_properties() {
    return {make_property({"levels", "Levels", "The number of 2x reductions"}, &Settings::levels, 1,
                          14)};
  }

  static SizeRange get_output_range(const Settings& settings, Axis /*axis*/, int input) {
    const int rounded_up = get_reduced_dimension(input, settings.levels);
    return {std::max(1, input >> settings.levels), rounded_up, rounded_up};
  }

  static PositionMap get_position_map(const Settings& settings, const StreamFormat& /*input*/,
                                      const StreamFormat& /*output*/) {
    return make_corner_aligned_map(1.0 / (1 << settings.levels));
  }

  static Result<PassList> configure_passes(const Settings& settings, const StreamFormat& input,
                                           const StreamFormat& output,
                                           const DeviceProfile& profile) {
    PassList list;
    PyramidBuilder builder(list, profile);
    StreamFormat frame = input;
    for (int level = 1; level < settings.levels; ++level)
      frame = builder.downsample_to_scratch(frame);
    builder.add_downsample(frame, output);
    return list;
  }
};

}  // namespace

ElementDefinition define_pyrdown() { return define_element<PyrDown>(); }

}  // namespace gstcl
