#include "gst/base/sizing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "gst/base/caps.hpp"

namespace gstcl {
namespace {

constexpr std::array kAxes{kWidth, kHeight};
constexpr const char* kAspect = "pixel-aspect-ratio";

const char* get_field_name(Axis axis) { return axis == kWidth ? "width" : "height"; }

// The width, then the height.
using Size = std::array<int, 2>;

struct Range {
  int min;
  int max;
};

Range get_bounds(const GValue* value) {
  if (!value) return {1, kMaxDimension};
  if (G_VALUE_HOLDS_INT(value)) return {g_value_get_int(value), g_value_get_int(value)};
  if (GST_VALUE_HOLDS_INT_RANGE(value)) {
    return {gst_value_get_int_range_min(value), gst_value_get_int_range_max(value)};
  }
  Range bounds{G_MAXINT, 0};
  for (guint i = 0; GST_VALUE_HOLDS_LIST(value) && i < gst_value_list_get_size(value); ++i) {
    const Range part = get_bounds(gst_value_list_get_value(value, i));
    bounds = {std::min(bounds.min, part.min), std::max(bounds.max, part.max)};
  }
  return bounds;
}

// The smallest input dimension that satisfies `predicate`, which must be monotonic.
template <class Predicate>
int find_first_dimension(Predicate predicate) {
  Range interval{1, kMaxDimension + 1};
  while (interval.min < interval.max) {
    const int middle = (interval.min + interval.max) / 2;
    interval = predicate(middle) ? Range{interval.min, middle} : Range{middle + 1, interval.max};
  }
  return interval.min;
}

Range transform_range(const SizeRule& rule, GstPadDirection direction, Axis axis, Range range) {
  range = {std::max(range.min, 1), std::min(range.max, kMaxDimension)};
  if (range.min > range.max) return range;
  const auto get_limits = [&](int input) { return rule.get_output_range(axis, input); };
  if (direction == GST_PAD_SINK) {
    return {get_limits(range.min).min, std::min(get_limits(range.max).max, kMaxDimension)};
  }
  return {find_first_dimension([&](int input) { return get_limits(input).max >= range.min; }),
          find_first_dimension([&](int input) { return get_limits(input).min > range.max; }) - 1};
}

int find_nearest_allowed(const GstStructure* output, Axis axis, double target) {
  g_autoptr(GstStructure) copy = gst_structure_copy(output);
  int dimension = static_cast<int>(std::lround(std::clamp<double>(target, 1, kMaxDimension)));
  gst_structure_fixate_field_nearest_int(copy, get_field_name(axis), dimension);
  gst_structure_get_int(copy, get_field_name(axis), &dimension);
  return dimension;
}

struct Fraction {
  int numerator = 1;
  int denominator = 1;
  double to_double() const { return static_cast<double>(numerator) / denominator; }
};

// The pixel aspect ratio in `structure` that is nearest to `target`.
Fraction find_nearest_aspect(const GstStructure* structure, Fraction target) {
  if (!gst_structure_has_field(structure, kAspect)) return target;
  g_autoptr(GstStructure) copy = gst_structure_copy(structure);
  gst_structure_fixate_field_nearest_fraction(copy, kAspect, target.numerator, target.denominator);
  gst_structure_get_fraction(copy, kAspect, &target.numerator, &target.denominator);
  return target;
}

// The dimensions at which the frame, or each field, has a whole number of chroma samples.
Size get_size_multiples(const GstStructure* input, const GstStructure* output) {
  const char* format_name =
      gst_structure_get_string(output, "format") ?: gst_structure_get_string(input, "format");
  const GstVideoFormatInfo* format = gst_video_format_get_info(
      format_name ? gst_video_format_from_string(format_name) : GST_VIDEO_FORMAT_UNKNOWN);
  const char* interlace_mode = gst_structure_get_string(input, "interlace-mode");
  const int field_count = interlace_mode && !g_str_equal(interlace_mode, "progressive") ? 2 : 1;
  return {1 << format->w_sub[GST_VIDEO_COMP_U], field_count << format->h_sub[GST_VIDEO_COMP_U]};
}

// Chooses a size that `output` allows and that preserves the display aspect ratio.
struct ShapeFitter {
  // The nearest allowed multiple on either side of `target`, or else the nearest allowed value.
  int round_dimension(Axis axis, double target) const {
    const int multiple = multiples.at(axis);
    const int allowed = find_nearest_allowed(output, axis, target);
    if (std::abs(allowed - target) > 0.5) target = allowed;
    const int nearest = static_cast<int>(std::lround(target / multiple)) * multiple;
    for (const int candidate : {nearest, nearest + (nearest > target ? -multiple : multiple)}) {
      if (find_nearest_allowed(output, axis, candidate) == candidate) return candidate;
    }
    return allowed;
  }

  // Whether rounding one dimension accounts for the difference from `width_per_height`.
  bool is_within_rounding(Size size) const {
    const auto get_tolerance = [&](Axis axis) {
      return is_fixed.at(axis) ? multiples.at(axis) / 2.0 : multiples.at(axis) - 0.5;
    };
    return std::abs(size[1] * width_per_height - size[0]) <= get_tolerance(kWidth) ||
           std::abs(size[0] / width_per_height - size[1]) <= get_tolerance(kHeight);
  }

  // Keeps one dimension of `size`, a requested one if possible, and derives the other.
  Size fit_size(Size size, std::array<bool, 2> is_requested) const {
    const int width = round_dimension(kWidth, size[0]);
    const int height = round_dimension(kHeight, size[1]);
    const Size from_width{width, round_dimension(kHeight, width / width_per_height)};
    const Size from_height{round_dimension(kWidth, height * width_per_height), height};
    if (is_requested[0] != is_requested[1]) return is_requested[0] ? from_width : from_height;
    // As in videoscale, a change of the pixel aspect ratio alone keeps the height.
    if (!is_requested[0] && is_within_rounding(from_height)) return from_height;
    const auto get_distortion = [&](Size candidate) {
      return std::abs(std::log(candidate[0] / width_per_height / candidate[1]));
    };
    return get_distortion(from_width) <= get_distortion(from_height) ? from_width : from_height;
  }

  const GstStructure* output;
  Size multiples;
  std::array<bool, 2> is_fixed;
  // In output pixels.
  double width_per_height;
};

}  // namespace

void transpose_size(GstStructure* structure) {
  Size size{};
  for (const Axis axis : kAxes)
    gst_structure_get_int(structure, get_field_name(axis), &size.at(axis));
  gst_structure_set(structure, "width", G_TYPE_INT, size[1], "height", G_TYPE_INT, size[0],
                    nullptr);
  if (Fraction aspect;
      gst_structure_get_fraction(structure, kAspect, &aspect.numerator, &aspect.denominator))
    gst_structure_set(structure, kAspect, GST_TYPE_FRACTION, aspect.denominator, aspect.numerator,
                      nullptr);
}

Ref<GstCaps> SizeRule::transform(GstPadDirection direction, const GstCaps* caps) const {
  Ref result(gst_caps_new_empty());
  for (guint i = 0; i < gst_caps_get_size(caps); ++i) {
    g_autoptr(GstStructure) structure = gst_structure_copy(gst_caps_get_structure(caps, i));
    bool is_possible = true;
    for (const Axis axis : kAxes) {
      const Range range =
          transform_range(*this, direction, axis,
                          get_bounds(gst_structure_get_value(structure, get_field_name(axis))));
      is_possible = is_possible && range.min <= range.max;
      if (range.min < range.max) {
        gst_structure_set(structure, get_field_name(axis), GST_TYPE_INT_RANGE, range.min, range.max,
                          nullptr);
      } else {
        gst_structure_set(structure, get_field_name(axis), G_TYPE_INT, range.min, nullptr);
      }
    }
    if (reshapes) gst_structure_remove_field(structure, kAspect);
    if (is_possible) gst_caps_append_structure(result.get(), std::exchange(structure, nullptr));
  }
  return result;
}

Ref<GstCaps> SizeRule::prefer(const GstStructure* input, GstCaps* candidates) const {
  const Ref size(gst_caps_new_empty_simple("video/x-raw"));
  gst_caps_set_features_simple(size.get(), gst_caps_features_new_any());
  for (const Axis axis : kAxes) {
    int dimension = 1;
    gst_structure_get_int(input, get_field_name(axis), &dimension);
    gst_caps_set_simple(size.get(), get_field_name(axis), G_TYPE_INT,
                        get_output_range(axis, dimension).preferred, nullptr);
  }
  Ref preferred = intersect_caps(candidates, size.get());
  return gst_caps_is_empty(preferred.get()) ? share(candidates) : preferred;
}

bool SizeRule::fixate(const GstStructure* input, GstStructure* output) const {
  Size input_size{1, 1};
  Size size{};
  std::array<bool, 2> is_fixed{};
  std::array<bool, 2> is_requested{};
  bool is_near_preferred = true;
  for (const Axis axis : kAxes) {
    gst_structure_get_int(input, get_field_name(axis), &input_size.at(axis));
    const int preferred = get_output_range(axis, input_size.at(axis)).preferred;
    size.at(axis) = find_nearest_allowed(output, axis, preferred);
    is_fixed.at(axis) = gst_structure_has_field_typed(output, get_field_name(axis), G_TYPE_INT);
    is_requested.at(axis) = is_fixed.at(axis) || size.at(axis) != preferred;
    // Rounding an odd dimension in the other direction does not change the shape.
    is_near_preferred &= std::abs(size.at(axis) - preferred) <= input_size.at(axis) % 2;
  }
  const Fraction input_aspect = find_nearest_aspect(input, {});
  Fraction aspect = find_nearest_aspect(output, input_aspect);
  const bool changes_shape = reshapes && (!is_near_preferred || is_fixed[0] != is_fixed[1] ||
                                          aspect.to_double() != input_aspect.to_double());
  if (changes_shape) {
    const ShapeFitter fitter{
        output, get_size_multiples(input, output), is_fixed,
        input_size[0] * input_aspect.to_double() / aspect.to_double() / input_size[1]};
    size = fitter.fit_size(size, is_requested);
    Fraction exact;
    if (!fitter.is_within_rounding(size) &&
        gst_util_fraction_multiply(input_aspect.numerator, input_aspect.denominator,
                                   input_size[0] * size[1], input_size[1] * size[0],
                                   &exact.numerator, &exact.denominator)) {
      aspect = find_nearest_aspect(output, exact);
    }
  }
  gst_structure_set(output, "width", G_TYPE_INT, size[0], "height", G_TYPE_INT, size[1], nullptr);
  if (gst_structure_has_field(input, kAspect) || gst_structure_has_field(output, kAspect) ||
      aspect.numerator != aspect.denominator) {
    gst_structure_set(output, kAspect, GST_TYPE_FRACTION, aspect.numerator, aspect.denominator,
                      nullptr);
  }
  return !changes_shape && !is_requested[0] && !is_requested[1];
}

}  // namespace gstcl
