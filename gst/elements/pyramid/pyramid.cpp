#include "gst/elements/elements.hpp"
#include "gst/elements/pyramid/pyramid_builder.hpp"

namespace gstcl {
namespace {

class Pyramid {
 public:
  enum class Mode { kGaussian, kLaplacian };

  struct Settings {
    Mode mode = Mode::kGaussian;
    bool allow_not_linked = false;
  };

  static constexpr ElementInfo kInfo{
      .name = "clpyramid",
      .type_name = "GstCLPyramid",
      .long_name = "OpenCL pyramid",
      .classification = "Filter/Converter/Video/Scaler",
      .description =
          "Outputs level N of a Gaussian or Laplacian pyramid on the request pad src_N, "
          "for N from 0 to 14. As with tee, put a queue after each pad",
      // Level 14 of the largest frame is 1x1.
      .request_pad_count = 15};

  static std::vector<Property<Settings>> get_properties() {
    return {
        make_property(
            {"mode", "Mode", "The type of pyramid"}, &Settings::mode,
            register_enum(
                "GstCLPyramidMode",
                {{"gaussian", "The frame after N steps of clpyrdown"},
                 {"laplacian", "The level minus the upsampled next level, centered on mid-gray"}})),
        make_property(
            {"allow-not-linked", "Allow not linked",
             "Drop frames while no source pad is linked, instead of returning not-linked"},
            &Settings::allow_not_linked)};
  }

  static SizeRange get_output_range(const Settings& /*settings*/, guint level, Axis /*axis*/,
                                    int input) {
    const int dimension = get_reduced_dimension(input, static_cast<int>(level));
    return {dimension, dimension, dimension};
  }

  static PositionMap get_position_map(const Settings& /*settings*/, const StreamFormat& /*input*/,
                                      const StreamFormat& output) {
    return make_corner_aligned_map(1.0 / (1U << output.pad_index));
  }

  static bool is_identity(const Settings& settings, guint level) {
    return level == 0 && settings.mode == Mode::kGaussian;
  }

  static Result<PassList> configure_passes(const Settings& settings, const StreamFormat& input,
                                           std::span<const StreamFormat> outputs,
                                           const DeviceProfile& profile) {
    return settings.mode == Mode::kGaussian ? build_gaussian_levels(input, outputs, profile)
                                            : build_laplacian_levels(input, outputs, profile);
  }

 private:
  // Kernels cannot read an image that they write, and a field's rows are not those of the next
  // level.
  static bool can_be_next_input(const StreamFormat& level) {
    return level.planes[0].image_channels == 0 && !GST_VIDEO_INFO_IS_INTERLACED(&level.info);
  }

  static PassList build_gaussian_levels(StreamFormat frame, std::span<const StreamFormat> outputs,
                                        const DeviceProfile& profile) {
    PassList list;
    PyramidBuilder builder(list, profile);
    guint level = 0;
    for (size_t i = 0; i < outputs.size(); ++i) {
      const StreamFormat& output = outputs[i];
      const StreamFormat* next = i + 1 < outputs.size() ? &outputs[i + 1] : nullptr;
      for (; level + 1 < output.pad_index; ++level) frame = builder.downsample_to_scratch(frame);
      if (output.pad_index == 0) {
        add_copy_passes(list, profile, frame, output);
      } else if (next && next->pad_index == output.pad_index + 1 && can_be_next_input(frame) &&
                 can_be_next_input(output) && can_be_next_input(*next) &&
                 builder.can_downsample_twice(frame)) {
        builder.add_downsample_twice(frame, output, *next);
        frame = outputs[++i];
      } else if (!next || can_be_next_input(output)) {
        builder.add_downsample(frame, output);
        frame = output;
      } else {
        frame = builder.downsample_to_scratch(frame);
        add_copy_passes(list, profile, frame, output);
      }
      level = outputs[i].pad_index;
    }
    return list;
  }

  static PassList build_laplacian_levels(StreamFormat frame, std::span<const StreamFormat> outputs,
                                         const DeviceProfile& profile) {
    PassList list;
    PyramidBuilder builder(list, profile);
    guint level = 0;
    for (const StreamFormat& output : outputs) {
      for (; level < output.pad_index; ++level) frame = builder.downsample_to_scratch(frame);
      StreamFormat coarse = builder.downsample_to_scratch(frame);
      builder.add_difference(frame, coarse, output);
      frame = std::move(coarse);
      ++level;
    }
    return list;
  }
};

}  // namespace

ElementDefinition define_pyramid() { return define_element<Pyramid>(); }

}  // namespace gstcl
