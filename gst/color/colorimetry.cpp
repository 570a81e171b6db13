#include "gst/color/colorimetry.hpp"

#include "gst/color/light_conversion.hpp"

namespace gstcl {
namespace {

GstVideoInfo get_default_info(GstVideoFormat format, int height) {
  GstVideoInfo info;
  gst_video_info_set_format(&info, format, 1, height);
  return info;
}

}  // namespace

GstVideoColorPrimaries get_primaries_class(GstVideoColorPrimaries primaries) {
  switch (primaries) {
    case GST_VIDEO_COLOR_PRIMARIES_UNKNOWN:
    case GST_VIDEO_COLOR_PRIMARIES_BT470BG:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTE170M:
    case GST_VIDEO_COLOR_PRIMARIES_SMPTE240M:
    case GST_VIDEO_COLOR_PRIMARIES_EBU3213:
      return GST_VIDEO_COLOR_PRIMARIES_BT709;
    default:
      return primaries;
  }
}

// GStreamer accepts any text, and any four numbers.
std::optional<GstVideoColorimetry> parse_colorimetry(const char* name) {
  GstVideoColorimetry parsed{};
  const auto is_member = [](GType type, int value) {
    g_autoptr(GTypeClass) members = static_cast<GTypeClass*>(g_type_class_ref(type));
    return g_enum_get_value(G_ENUM_CLASS(members), value) != nullptr;
  };
  const GstVideoColorimetry unknown{};
  const bool is_valid = gst_video_colorimetry_from_string(&parsed, name) &&
                        !gst_video_colorimetry_is_equal(&parsed, &unknown) &&
                        is_member(GST_TYPE_VIDEO_COLOR_RANGE, parsed.range) &&
                        is_member(GST_TYPE_VIDEO_COLOR_MATRIX, parsed.matrix) &&
                        is_member(GST_TYPE_VIDEO_TRANSFER_FUNCTION, parsed.transfer) &&
                        is_member(GST_TYPE_VIDEO_COLOR_PRIMARIES, parsed.primaries);
  return is_valid ? std::optional(parsed) : std::nullopt;
}

GstVideoColorimetry complete_colorimetry(GstVideoColorimetry stated, GstVideoFormat format,
                                         int height) {
  const GstVideoInfo info = get_default_info(format, height);
  const GstVideoColorimetry& defaults = info.colorimetry;
  const bool is_yuv = GST_VIDEO_INFO_IS_YUV(&info);
  // GStreamer also discards an RGB colorimetry on a YUV format.
  if (is_yuv && stated.matrix == GST_VIDEO_COLOR_MATRIX_RGB) return defaults;
  if (stated.range == GST_VIDEO_COLOR_RANGE_UNKNOWN) stated.range = defaults.range;
  if (GST_VIDEO_INFO_IS_RGB(&info)) stated.matrix = GST_VIDEO_COLOR_MATRIX_RGB;
  if (is_yuv && stated.matrix == GST_VIDEO_COLOR_MATRIX_UNKNOWN) {
    const bool is_bt2020 = stated.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020;
    stated.matrix = is_bt2020 ? GST_VIDEO_COLOR_MATRIX_BT2020 : defaults.matrix;
    if (stated.transfer == GST_VIDEO_TRANSFER_UNKNOWN) stated.transfer = defaults.transfer;
    if (stated.primaries == GST_VIDEO_COLOR_PRIMARIES_UNKNOWN)
      stated.primaries = defaults.primaries;
  }
  return stated;
}

GstVideoChromaSite get_default_chroma_site(GstVideoFormat format, int height) {
  const GstVideoInfo info = get_default_info(format, height);
  return GST_VIDEO_INFO_IS_YUV(&info) ? info.chroma_site : GST_VIDEO_CHROMA_SITE_UNKNOWN;
}

std::optional<GstVideoInfo> parse_video_info(const GstCaps* caps) {
  GstVideoInfo info;
  if (!caps || !gst_caps_is_fixed(caps) || !gst_video_info_from_caps(&info, caps)) return {};
  const GstStructure* structure = gst_caps_get_structure(caps, 0);
  const GstVideoFormat format = GST_VIDEO_INFO_FORMAT(&info);
  // GStreamer 1.22 resets all color fields, `chroma-site` too, if the matrix is missing.
  const char* colorimetry = gst_structure_get_string(structure, "colorimetry");
  GstVideoColorimetry stated{};
  if (colorimetry && gst_video_colorimetry_from_string(&stated, colorimetry))
    info.colorimetry = complete_colorimetry(stated, format, info.height);
  const char* site = gst_structure_get_string(structure, "chroma-site");
  info.chroma_site = site && GST_VIDEO_INFO_IS_YUV(&info) ? gst_video_chroma_site_from_string(site)
                                                          : GST_VIDEO_CHROMA_SITE_UNKNOWN;
  if (info.chroma_site == GST_VIDEO_CHROMA_SITE_UNKNOWN)
    info.chroma_site = get_default_chroma_site(format, info.height);
  gboolean is_premultiplied = FALSE;
  gst_structure_get_boolean(structure, "premultiplied-alpha", &is_premultiplied);
  if (is_premultiplied)
    info.flags = static_cast<GstVideoFlags>(info.flags | GST_VIDEO_FLAG_PREMULTIPLIED_ALPHA);
  return info;
}

bool is_same_color_class(const GstVideoColorimetry& a, const GstVideoColorimetry& b) {
  return get_transfer_class(a.transfer) == get_transfer_class(b.transfer) &&
         get_primaries_class(a.primaries) == get_primaries_class(b.primaries);
}

}  // namespace gstcl
