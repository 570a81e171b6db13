#include "gst/base/format_selection.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <tuple>
#include <vector>

#include "gst/cl/interop/dmabuf/drm_caps.hpp"
#include "gst/color/colorimetry.hpp"

namespace gstcl {
namespace {

constexpr const char* kFormat = "format";
constexpr const char* kColorimetry = "colorimetry";
constexpr const char* kChromaSite = "chroma-site";
constexpr std::array kHdrFields{"mastering-display-info", "content-light-level"};

// Compared lexicographically; lower is better.
using FormatCost = std::array<int, 9>;

FormatCost get_format_cost(const GstVideoFormatInfo& from, const GstVideoFormatInfo& to) {
  constexpr int kFamily =
      GST_VIDEO_FORMAT_FLAG_RGB | GST_VIDEO_FORMAT_FLAG_YUV | GST_VIDEO_FORMAT_FLAG_GRAY;
  const int added_flags = to.flags & ~from.flags;
  const int removed_flags = from.flags & ~to.flags;
  const auto added_depth = static_cast<int>(to.depth[0] - from.depth[0]);
  const auto added_w_sub = static_cast<int>(to.w_sub[1] - from.w_sub[1]);
  const auto added_h_sub = static_cast<int>(to.h_sub[1] - from.h_sub[1]);
  return {added_flags & GST_VIDEO_FORMAT_FLAG_GRAY, removed_flags & GST_VIDEO_FORMAT_FLAG_ALPHA,
          std::max(-added_depth, 0), removed_flags & kFamily,
          std::max(added_w_sub, 0) + std::max(added_h_sub, 0),
          std::abs(added_w_sub) + std::abs(added_h_sub), added_depth,
          // Unlike the fourth channel of RGB, alpha in YUV takes additional memory.
          GST_VIDEO_FORMAT_INFO_IS_YUV(&to) ? added_flags & GST_VIDEO_FORMAT_FLAG_ALPHA : 0,
          to.format != from.format};
}

// The values of a field that is a string or a list of strings.
std::vector<const char*> get_strings(const GstStructure* structure, const char* field) {
  const GValue* value = gst_structure_get_value(structure, field);
  if (!value) return {};
  if (G_VALUE_HOLDS_STRING(value)) return {g_value_get_string(value)};
  std::vector<const char*> strings;
  for (guint i = 0; GST_VALUE_HOLDS_LIST(value) && i < gst_value_list_get_size(value); ++i) {
    const GValue* item = gst_value_list_get_value(value, i);
    if (G_VALUE_HOLDS_STRING(item)) strings.push_back(g_value_get_string(item));
  }
  return strings;
}

std::string take_string(char* owned) {
  g_autofree const char* text = owned;
  return text ? text : "";
}

// The value of a color field of the output caps. The field is omitted if `value` is empty.
struct FieldChoice {
  std::string value;
  // Whether downstream rejects the preferred value, so that the pixels must be converted.
  bool is_forced = false;
  // Whether that takes more than a matrix.
  bool changes_class = false;
};

// Matrix and range are kept wherever they apply.
GstVideoColorimetry get_preferred_colorimetry(const GstVideoInfo& input,
                                              const GstVideoFormatInfo& format) {
  if (input.finfo == &format) return input.colorimetry;
  GstVideoColorimetry colorimetry = input.colorimetry;
  const bool is_from_yuv = GST_VIDEO_INFO_IS_YUV(&input);
  if (!is_from_yuv || !GST_VIDEO_FORMAT_INFO_IS_YUV(&format))
    colorimetry.range = GST_VIDEO_COLOR_RANGE_UNKNOWN;
  if (!is_from_yuv) {
    colorimetry.matrix = GST_VIDEO_FORMAT_INFO_IS_GRAY(&format) ? GST_VIDEO_COLOR_MATRIX_BT601
                                                                : GST_VIDEO_COLOR_MATRIX_UNKNOWN;
  }
  return complete_colorimetry(colorimetry, format.format, input.height);
}

std::optional<FieldChoice> choose_colorimetry(const GstVideoInfo& input,
                                              const GstVideoFormatInfo& format,
                                              const GstStructure* candidate,
                                              const FormatRule& rule) {
  const GstVideoColorimetry preferred = get_preferred_colorimetry(input, format);
  if (!gst_structure_has_field(candidate, kColorimetry))
    return FieldChoice{take_string(gst_video_colorimetry_to_string(&preferred))};
  int height = input.height;
  gst_structure_get_int(candidate, "height", &height);
  std::optional<FieldChoice> fallback;
  for (const char* name : get_strings(candidate, kColorimetry)) {
    GstVideoColorimetry stated{};
    if (!gst_video_colorimetry_from_string(&stated, name) ||
        (GST_VIDEO_FORMAT_INFO_IS_YUV(&format) && stated.matrix == GST_VIDEO_COLOR_MATRIX_RGB)) {
      continue;
    }
    const GstVideoColorimetry effective = complete_colorimetry(stated, format.format, height);
    if (gst_video_colorimetry_is_equal(&effective, &preferred)) return FieldChoice{name};
    const bool changes_class = !is_same_color_class(effective, preferred);
    if ((changes_class ? rule.converts_colors : rule.converts) &&
        (!fallback || changes_class < fallback->changes_class))
      fallback = FieldChoice{name, true, changes_class};
  }
  return fallback;
}

std::optional<FieldChoice> choose_chroma_site(const GstVideoInfo& input,
                                              const GstVideoFormatInfo& format,
                                              const GstStructure* candidate, bool converts) {
  const bool is_kept = GST_VIDEO_INFO_IS_YUV(&input) && GST_VIDEO_FORMAT_INFO_IS_YUV(&format);
  const GstVideoChromaSite preferred =
      is_kept ? input.chroma_site : get_default_chroma_site(format.format, input.height);
  const std::vector names = get_strings(candidate, kChromaSite);
  if (names.empty()) return FieldChoice{take_string(gst_video_chroma_site_to_string(preferred))};
  const auto match = std::ranges::find(names, preferred, gst_video_chroma_site_from_string);
  if (match != names.end()) return FieldChoice{*match};
  const bool is_subsampled = format.w_sub[1] > 0;
  if (is_subsampled && !converts) return {};
  return FieldChoice{names.front(), is_subsampled};
}

void set_field(GstStructure* structure, const char* field, const std::string& value) {
  if (!value.empty()) gst_structure_set(structure, field, G_TYPE_STRING, value.c_str(), nullptr);
}

void copy_hdr_fields(const GstCaps* input, GstStructure* output) {
  for (const char* field : kHdrFields) {
    const GValue* value = gst_structure_get_value(gst_caps_get_structure(input, 0), field);
    if (value && !gst_structure_has_field(output, field))
      gst_structure_set_value(output, field, value);
  }
}

// Whether the effective value of the colorimetry `name` depends on the frame's format and height.
bool is_partial_colorimetry(const char* name) {
  GstVideoColorimetry stated{};
  return !gst_video_colorimetry_from_string(&stated, name) ||
         stated.range == GST_VIDEO_COLOR_RANGE_UNKNOWN ||
         stated.matrix == GST_VIDEO_COLOR_MATRIX_UNKNOWN;
}

}  // namespace

Ref<GstCaps> transform_formats(GstPadDirection direction, const GstCaps* caps, bool converts) {
  Ref result = to_plain_caps(caps);
  for (guint i = 0; i < gst_caps_get_size(result.get()); ++i) {
    GstStructure* structure = gst_caps_get_structure(result.get(), i);
    const char* colorimetry = gst_structure_get_string(structure, kColorimetry);
    if (converts) {
      gst_structure_remove_fields(structure, kFormat, kColorimetry, kChromaSite, kHdrFields[0],
                                  kHdrFields[1], nullptr);
    } else if (direction == GST_PAD_SINK && colorimetry && is_partial_colorimetry(colorimetry)) {
      gst_structure_remove_field(structure, kColorimetry);
    }
  }
  return result;
}

Ref<GstCaps> choose_format(const GstCaps* input, const GstCaps* candidates,
                           const FormatRule& rule) {
  Ref chosen(gst_caps_new_empty());
  std::optional<GstVideoInfo> info = parse_video_info(to_plain_caps(input).get());
  if (!info) return chosen;
  const GstVideoColorimetry original = info->colorimetry;
  info->colorimetry = rule.colorimetry.value_or(original);
  const bool keeps_class = is_same_color_class(original, info->colorimetry);
  std::optional<std::tuple<bool, FormatCost, bool, bool>> lowest_cost;
  for (guint i = 0; i < gst_caps_get_size(candidates); ++i) {
    const GstStructure* candidate = gst_caps_get_structure(candidates, i);
    for (const char* name : get_strings(candidate, kFormat)) {
      const GstVideoFormatInfo& format =
          *gst_video_format_get_info(gst_video_format_from_string(name));
      const auto colorimetry = choose_colorimetry(*info, format, candidate, rule);
      const auto site = choose_chroma_site(*info, format, candidate, rule.converts);
      if (!colorimetry || !site) continue;
      const std::tuple cost(colorimetry->changes_class, get_format_cost(*info->finfo, format),
                            colorimetry->is_forced, site->is_forced);
      if (lowest_cost && cost > *lowest_cost) continue;
      if (cost != lowest_cost) chosen = Ref(gst_caps_new_empty());
      lowest_cost = cost;
      GstCaps* entry = gst_caps_copy_nth(candidates, i);
      GstStructure* structure = gst_caps_get_structure(entry, 0);
      set_field(structure, kFormat, name);
      set_field(structure, kColorimetry, colorimetry->value);
      set_field(structure, kChromaSite, site->value);
      if (keeps_class && !colorimetry->changes_class) copy_hdr_fields(input, structure);
      gst_caps_append(chosen.get(), entry);
    }
  }
  return chosen;
}

Error make_color_mismatch_error(const GstCaps* input) {
  const char* colorimetry =
      gst_structure_get_string(gst_caps_get_structure(input, 0), kColorimetry);
  return {GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
          format_string(
              "Downstream requests a colorimetry or chroma siting that this element cannot make "
              "of the input's (%s). Remove those fields from the caps filter, or add clconvert.",
              colorimetry ?: "untagged")};
}

}  // namespace gstcl
