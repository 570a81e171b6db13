#include "gst/elements/lut/lut_passes.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "gst/base/pixel_pass.hpp"
#include "gst/color/color_space.hpp"
#include "kernels/common/affine.h"
#include "kernels/lut/parameters.h"

namespace gstcl {
namespace {

const ProgramSource kApplyLut("lut/apply_lut");
const ProgramSource kApplyLutBaseline("lut/apply_lut_baseline");
const ProgramSource kLookup("lut/lookup");

constexpr float kPackedMin = -0.5;
constexpr float kPackedSpan = 2;
constexpr int kMaxPackedSize = 65;

// A GPU's cache holds a cube of four bytes an entry, but not of sixteen. The error is at most a
// quarter of an 8-bit level.
std::vector<cl_uint> pack_cube(const Lut::Table& cube) {
  if (cube.size > kMaxPackedSize) return {};
  std::vector<cl_uint> packed;
  for (const Lut::Entry& entry : cube.entries) {
    cl_uint bits = 0;
    for (size_t c = 0; c < 3; ++c) {
      const int width = c < 2 ? 11 : 10;
      const float code = std::nearbyint((entry.at(c) - kPackedMin) / kPackedSpan * (1 << width));
      if (code < 0 || code >= (1 << width)) return {};
      bits = bits << width | static_cast<cl_uint>(code);
    }
    packed.push_back(bits);
  }
  return packed;
}

TableAxes get_axes(const Lut::Table& table) {
  TableAxes axes{table.size, {1, 1, 1, 1}, {}};
  for (size_t c = 0; c < 3; ++c) {
    axes.scale[c] = 1 / (table.max.at(c) - table.min.at(c));
    axes.offset[c] = -table.min.at(c) * axes.scale[c];
  }
  return axes;
}

TransformParameters get_parameters(const ColorTransform& transform, bool is_packed) {
  const Lut& lut = *transform.lut;
  const int cube_stage =
      transform.interpolation == Interpolation::kTrilinear ? TRILINEAR : TETRAHEDRAL;
  // An identity LUT uses strength 0, so out-of-gamut YUV is not clamped.
  const auto strength = static_cast<float>(lut.is_identity() ? 0 : transform.strength);
  const int stages = (lut.curves.size > 0 ? CURVES : 0) | (lut.changes_alpha ? ALPHA_CURVE : 0) |
                     (lut.cube.size > 0 ? cube_stage : 0) | (lut.matrix ? MATRIX : 0) |
                     (strength < 1 ? BLEND : 0) | (is_packed ? PACKED : 0);
  return {stages,
          strength,
          get_axes(lut.curves),
          get_axes(lut.cube),
          std::bit_cast<AffineMatrix>(lut.matrix.value_or(Affine())),
          kPackedMin,
          kPackedSpan,
          1};
}

// Whether the samples keep their format and range, and are RGB or gray.
bool has_same_rgb_coding(const GstVideoInfo& input, const GstVideoInfo& output) {
  return !GST_VIDEO_INFO_IS_YUV(&input) && input.finfo == output.finfo &&
         input.colorimetry.range == output.colorimetry.range;
}

// The coding of the input and of the output, as the LUT interprets them. Without a conversion, RGB
// and gray codes index the LUT directly, and gray gets the BT.709 luma of the result.
std::array<GstVideoInfo, 2> get_codings(const GstVideoInfo& input, const GstVideoInfo& output) {
  if (!has_same_rgb_coding(input, output)) return {input, output};
  GstVideoInfo coding = input;
  coding.colorimetry = {GST_VIDEO_COLOR_RANGE_0_255, GST_VIDEO_COLOR_MATRIX_BT709};
  return {coding, coding};
}

// Whether each 8-bit sample depends only on itself, so that kernels/lut/lookup.cl can map it.
bool supports_lookup(const Lut& lut, const StreamFormat& input, const StreamFormat& output) {
  return has_same_rgb_coding(input.info, output.info) && input.info.finfo->bits == 8 &&
         input.planes.size() == 1 && input.planes[0].channels != 3 &&
         (input.planes[0].channels == 1 || !lut.mixes_channels());
}

Pass make_transform_pass(PassList& list, const ColorTransform& transform, const StreamFormat& input,
                         const StreamFormat& output, const DeviceProfile& profile) {
  const PreparedLut& lut = *transform.lut;
  const auto [from, to] = get_codings(input.info, output.info);
  const bool is_packed = profile.tuning.packs_cubes && from.finfo->bits == 8 &&
                         to.finfo->bits == 8 && !lut.packed_cube.empty();
  const TransformParameters parameters = get_parameters(transform, is_packed);
  const BufferId curves =
      list.add_table(transform.lut, std::as_bytes(std::span(lut.curves.entries)));
  const BufferId cube =
      list.add_table(transform.lut, is_packed ? std::as_bytes(std::span(lut.packed_cube))
                                              : std::as_bytes(std::span(lut.cube.entries)));
  const bool is_from_yuv = GST_VIDEO_INFO_IS_YUV(&from);
  const bool is_input_in_range =
      !is_from_yuv && from.colorimetry.range == GST_VIDEO_COLOR_RANGE_0_255;
  const auto add_settings = [&](Launch& launch) {
    launch.add_value(parameters).add_buffer(curves).add_buffer(cube);
    launch.add_value(get_codes_to_rgb(from)).add_value(get_rgb_to_codes(to));
    launch.define_macro("DECODING", is_from_yuv         ? YUV
                                    : is_input_in_range ? FULL_RANGE
                                                        : LIMITED_RANGE);
    launch.define_macro("IS_TO_RGB", GST_VIDEO_INFO_IS_RGB(&to));
    launch.define_macro("IN_RANGE", is_input_in_range && !GST_VIDEO_INFO_IS_YUV(&to));
    launch.specialize("STAGES", parameters.stages);
  };
  return make_pixel_pass(profile, {kApplyLut, kApplyLutBaseline, add_settings}, input, output);
}

// Applies the transform to a ramp of all 256 levels, and returns the result.
BufferId add_table_pass(PassList& list, const ColorTransform& transform, const StreamFormat& model,
                        const DeviceProfile& profile) {
  const StreamFormat table = list.add_scratch_frame(model, 256, 1);
  std::vector<guint8> levels(table.planes[0].layout.stride);
  for (size_t i = 0; i < levels.size(); ++i) levels[i] = i / table.planes[0].channels;
  StreamFormat ramp = table;
  ramp.planes[0].buffer = list.add_constants(std::as_bytes(std::span(levels)));
  Pass pass = make_transform_pass(list, transform, ramp, table, profile);
  // The baseline kernel is fast enough for this, and the quickest to build.
  list.passes.push_back({.candidates = {pass.candidates.back()}, .runs_once = true});
  return table.planes[0].buffer;
}

}  // namespace

PreparedLut::PreparedLut(Lut lut) : Lut(std::move(lut)), packed_cube(pack_cube(cube)) {}

PassList make_lut_passes(const ColorTransform& transform, const StreamFormat& input,
                         const StreamFormat& output, const DeviceProfile& profile) {
  PassList list;
  Pass pass = make_transform_pass(list, transform, input, output, profile);
  const Plane& plane = input.planes[0];
  if (supports_lookup(*transform.lut, input, output) && profile.tuning.lookup(plane.get_task())) {
    const BufferId table = add_table_pass(list, transform, input, profile);
    const Launch baseline = pass.candidates.back()[0];
    pass = {};
    pass.add_tuned(profile.tuning.lookup, plane.get_task(),
                   [&](const Schedule& schedule) {
                     return Launch(profile, kLookup, schedule)
                         .add_input(plane)
                         .add_output(output.planes[0])
                         .add_buffer(table);
                   })
        .add_candidate(baseline);
  }
  list.passes.push_back(std::move(pass));
  return list;
}

}  // namespace gstcl
