#include "gst/color/light_conversion.hpp"

#include <algorithm>
#include <bit>

#include "gst/color/color_space.hpp"
#include "gst/color/colorimetry.hpp"
#include "kernels/color/pq.h"

namespace gstcl {
namespace {

// In cd/m2. BT.2408 puts SDR's white at 203.
constexpr double kSdrPeak = 203;
constexpr double kHlgPeak = 1000;
constexpr double kDefaultSourcePeak = 1000;
// Real files have smaller values, which are placeholders or have the wrong unit.
constexpr double kMinPlausiblePeak = 100;

// The light of the highest code.
double get_peak(GstVideoTransferFunction transfer) {
  const int transfer_class = get_transfer_class(transfer);
  if (transfer_class == TRANSFER_PQ) return PQ_PEAK;
  return transfer_class == TRANSFER_HLG ? kHlgPeak : kSdrPeak;
}

Affine make_diagonal(std::array<float, 3> factors) {
  return {{{factors[0], 0, 0}, {0, factors[1], 0}, {0, 0, factors[2]}}};
}

std::array<float, 3> apply_matrix(const Affine& matrix, std::array<float, 3> vector) {
  const Affine product = chain({{{vector[0]}, {vector[1]}, {vector[2]}}}, matrix);
  return {product[0][0], product[1][0], product[2][0]};
}

// For a matrix without offsets.
Affine invert_matrix(const Affine& matrix) {
  const auto get_cofactor = [&](size_t row, size_t column) {
    const auto get_entry = [&](size_t i, size_t j) -> double {
      return matrix.at((row + i) % 3).at((column + j) % 3);
    };
    return get_entry(1, 1) * get_entry(2, 2) - get_entry(1, 2) * get_entry(2, 1);
  };
  double determinant = 0;
  for (size_t i = 0; i < 3; ++i) determinant += matrix[0].at(i) * get_cofactor(0, i);
  Affine inverse{};
  for (size_t i = 0; i < 9; ++i)
    inverse.at(i / 3).at(i % 3) = static_cast<float>(get_cofactor(i % 3, i / 3) / determinant);
  return inverse;
}

Affine get_rgb_to_xyz(GstVideoColorPrimaries primaries) {
  const GstVideoColorPrimariesInfo& info =
      *gst_video_color_primaries_get_info(get_primaries_class(primaries));
  const auto make_xyz = [](double x, double y, double scale = 1) {
    return std::array{static_cast<float>(x * scale), static_cast<float>(y * scale),
                      static_cast<float>((1 - x - y) * scale)};
  };
  const std::array columns{make_xyz(info.Rx, info.Ry), make_xyz(info.Gx, info.Gy),
                           make_xyz(info.Bx, info.By)};
  Affine unscaled{};
  for (size_t i = 0; i < 9; ++i) unscaled.at(i / 3).at(i % 3) = columns.at(i % 3).at(i / 3);
  const std::array white = make_xyz(info.Wx, info.Wy, 1 / info.Wy);
  return chain(make_diagonal(apply_matrix(invert_matrix(unscaled), white)), unscaled);
}

// To Bradford's cone responses, divided by those of white, which adapts between white points.
Affine get_rgb_to_adapted_cones(const Affine& rgb_to_xyz) {
  constexpr Affine kBradford{
      {{0.8951F, 0.2664F, -0.1614F}, {-0.7502F, 1.7135F, 0.0367F}, {0.0389F, -0.0685F, 1.0296F}}};
  const Affine to_cones = chain(rgb_to_xyz, kBradford);
  return chain(to_cones, invert_matrix(make_diagonal(apply_matrix(to_cones, {1, 1, 1}))));
}

}  // namespace

int get_transfer_class(GstVideoTransferFunction transfer) {
  switch (transfer) {
    case GST_VIDEO_TRANSFER_GAMMA10:
      return TRANSFER_LINEAR;
    case GST_VIDEO_TRANSFER_LOG100:
      return TRANSFER_LOG100;
    case GST_VIDEO_TRANSFER_LOG316:
      return TRANSFER_LOG316;
    case GST_VIDEO_TRANSFER_SMPTE2084:
      return TRANSFER_PQ;
    case GST_VIDEO_TRANSFER_ARIB_STD_B67:
      return TRANSFER_HLG;
    default:
      return TRANSFER_SDR;
  }
}

bool needs_tone_curve(GstVideoTransferFunction from, GstVideoTransferFunction to) {
  return get_peak(from) > get_peak(to);
}

std::optional<double> parse_peak_luminance(const GstCaps* caps) {
  GstVideoContentLightLevel level{};
  GstVideoMasteringDisplayInfo display{};
  if (!gst_video_content_light_level_from_caps(&level, caps)) level = {};
  if (!gst_video_mastering_display_info_from_caps(&display, caps)) display = {};
  for (const double peak :
       {1.0 * level.max_content_light_level, display.max_display_mastering_luminance / 10'000.0}) {
    if (peak >= kMinPlausiblePeak && peak <= PQ_PEAK) return peak;
  }
  return {};
}

LightConversion make_light_conversion(const GstVideoColorimetry& from,
                                      const GstVideoColorimetry& to,
                                      std::optional<double> source_peak) {
  const Affine source_to_xyz = get_rgb_to_xyz(from.primaries);
  const Affine destination_to_xyz = get_rgb_to_xyz(to.primaries);
  const double unit = get_peak(to.transfer);
  // The curve must have a length, also for a source that already fits.
  const double peak = std::max(source_peak.value_or(kDefaultSourcePeak), unit * 1.001);
  const double source_code = encode_pq(peak / PQ_PEAK);
  const double destination_code = encode_pq(unit / PQ_PEAK);
  LightConversion conversion{
      .to_primaries = std::bit_cast<AffineMatrix>(
          chain(get_rgb_to_adapted_cones(source_to_xyz),
                invert_matrix(get_rgb_to_adapted_cones(destination_to_xyz)))),
      .source_scale = static_cast<float>(get_peak(from.transfer) / unit),
      .source_peak = static_cast<float>(peak / unit),
      .to_pq_unit = static_cast<float>(unit / PQ_PEAK),
      .knee_code = static_cast<float>(1.5 * destination_code - 0.5 * source_code),
      .source_peak_code = static_cast<float>(source_code),
      .destination_peak_code = static_cast<float>(destination_code)};
  std::copy_n(source_to_xyz[1].begin(), 3, conversion.source_weights);
  std::copy_n(destination_to_xyz[1].begin(), 3, conversion.destination_weights);
  return conversion;
}

}  // namespace gstcl
