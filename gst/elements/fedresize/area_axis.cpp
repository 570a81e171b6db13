#include "gst/elements/fedresize/area_axis.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gstcl {
namespace {

// The kernels' 32-bit sums of 16-bit samples overflow with longer windows.
constexpr int kMaxWindowLength = 16384;
// Sample offsets are multiples of 1/8 sample.
constexpr int kMaxSubdivision = 8;

// The distance, in samples of the plane or field, by which its samples precede those of a centred
// grid.
double get_sample_offset(const AreaGeometry& geometry, guint plane_index, int dimension) {
  const GstVideoFormatInfo& format = *geometry.format;
  const bool is_vertical = dimension == 1;
  const bool is_subsampled = plane_index != format.plane[GST_VIDEO_COMP_Y] &&
                             (is_vertical ? format.h_sub : format.w_sub)[GST_VIDEO_COMP_U] > 0;
  const int cosited_flag =
      is_vertical ? GST_VIDEO_CHROMA_SITE_V_COSITED : GST_VIDEO_CHROMA_SITE_H_COSITED;
  const double siting_offset = is_subsampled && (geometry.chroma_site & cosited_flag) ? 0.25 : 0;
  if (!is_vertical || !geometry.field_parity) return siting_offset;
  // The rows of a field are twice as far apart as those of the frame.
  return siting_offset / 2 + (*geometry.field_parity == 0 ? 0.25 : -0.25);
}

}  // namespace

int count_taps(const AreaAxis& axis) {
  const auto [window_length, sample_length, phase, last_begin] = axis;
  // Unclamped windows begin at `phase` modulo `period`. Clamped ones have an edge on a sample
  // boundary, and so the minimum tap count.
  const int period = std::gcd(window_length, sample_length);
  const int max_offset = sample_length - period + (phase % period + period) % period;
  return (max_offset + window_length + sample_length - 1) / sample_length;
}

AreaAxis AreaGeometry::make_axis(guint plane_index, int dimension, int input_count,
                                 int output_count) const {
  if (output_count <= 1) return {std::max(input_count, 1), 1, 0, 0};
  // Every plane uses the luma ratio: the sample counts of chroma and of fields are rounded.
  const int divisor = std::gcd(input_size.at(dimension), output_size.at(dimension));
  int window_length = input_size.at(dimension) / divisor;
  int sample_length = output_size.at(dimension) / divisor;
  for (int factor = 2; factor <= kMaxSubdivision && 2 * window_length <= kMaxWindowLength;
       factor *= 2) {
    window_length *= 2;
    sample_length *= 2;
  }
  const double phase =
      get_sample_offset(*this, plane_index, dimension) * (sample_length - window_length);
  return {window_length, sample_length, static_cast<int>(std::lround(phase)),
          input_count * sample_length - window_length};
}

}  // namespace gstcl
