#include "gst/elements/convert/conversion.hpp"

#include "gst/base/pixel_pass.hpp"
#include "gst/color/color_space.hpp"
#include "gst/color/colorimetry.hpp"

namespace gstcl {
namespace {

const ProgramSource kConvert("convert/convert");
const ProgramSource kConvertBaseline("convert/convert_baseline");

bool mixes_channels(const GstVideoInfo& from, const GstVideoInfo& to) {
  if (GST_VIDEO_INFO_IS_RGB(&to)) return GST_VIDEO_INFO_IS_YUV(&from);
  return !GST_VIDEO_INFO_IS_YUV(&from) || from.colorimetry.matrix != to.colorimetry.matrix;
}

// HLG is defined by its display, whatever the caps say.
std::optional<double> get_source_peak(const StreamFormat& input, const ToneMapping& tone_mapping) {
  if (tone_mapping.source_peak > 0) return tone_mapping.source_peak;
  return input.info.colorimetry.transfer == GST_VIDEO_TRANSFER_SMPTE2084 ? input.peak_luminance
                                                                         : std::nullopt;
}

}  // namespace

void add_conversion_settings(Launch& launch, const StreamFormat& input, const GstVideoInfo& to,
                             const ToneMapping& tone_mapping) {
  const GstVideoInfo& from = input.info;
  const GstVideoColorimetry& source = from.colorimetry;
  const GstVideoColorimetry& destination = to.colorimetry;
  if (is_same_color_class(source, destination)) {
    launch.add_value(chain(get_codes_to_rgb(from), get_rgb_to_codes(to)))
        .define_macro("MIXES", mixes_channels(from, to));
    return;
  }
  launch.add_value(get_codes_to_rgb(from))
      .add_value(make_light_conversion(source, destination, get_source_peak(input, tone_mapping)))
      .add_value(get_rgb_to_codes(to))
      .define_macro("SRC_TRANSFER", get_transfer_class(source.transfer))
      .define_macro("DST_TRANSFER", get_transfer_class(destination.transfer))
      .define_macro("CHANGES_PRIMARIES", get_primaries_class(source.primaries) !=
                                             get_primaries_class(destination.primaries));
  if (needs_tone_curve(source.transfer, destination.transfer))
    launch.define_macro("TONE_CURVE", std::to_underlying(tone_mapping.curve));
}

Pass make_conversion_pass(const DeviceProfile& profile, const StreamFormat& input,
                          const StreamFormat& output, const ToneMapping& tone_mapping) {
  const GstVideoInfo& from = input.info;
  const GstVideoInfo& to = output.info;
  const bool is_affine = is_same_color_class(from.colorimetry, to.colorimetry);
  const bool is_repacking = is_affine && !mixes_channels(from, to) &&
                            from.colorimetry.range == to.colorimetry.range &&
                            from.finfo->depth[0] == to.finfo->depth[0];
  const auto add_settings = [&](Launch& launch) {
    add_conversion_settings(launch, input, to, tone_mapping);
    launch.define_macro("IN_RANGE", is_repacking);
  };
  return make_pixel_pass(profile, {kConvert, kConvertBaseline, add_settings, is_affine}, input,
                         output);
}

}  // namespace gstcl
