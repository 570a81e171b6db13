#include "gst/cl/interop/dmabuf/drm_caps.hpp"

#include <array>

namespace gstcl {
namespace {

struct DrmFormat {
  const char* plain;
  // From drm_fourcc.h. A layout other than linear would follow it, as in NV12:0x0100000000000002.
  const char* fourcc;
};

constexpr std::array kDrmFormats = std::to_array<DrmFormat>({{"RGBA", "AB24"},
                                                             {"BGRA", "AR24"},
                                                             {"ARGB", "BA24"},
                                                             {"ABGR", "RA24"},
                                                             {"RGBx", "XB24"},
                                                             {"BGRx", "XR24"},
                                                             {"NV12", "NV12"},
                                                             {"NV21", "NV21"},
                                                             {"NV16", "NV16"},
                                                             {"NV24", "NV24"},
                                                             {"I420", "YU12"},
                                                             {"YV12", "YV12"},
                                                             {"Y42B", "YU16"},
                                                             {"Y444", "YU24"},
                                                             {"YUY2", "YUYV"},
                                                             {"UYVY", "UYVY"},
                                                             {"P010_10LE", "P010"},
                                                             {"P012_LE", "P012"},
                                                             {"Y210", "Y210"}});

struct FormatField {
  const char* name;
  const char* DrmFormat::* spelling;
};

constexpr FormatField kPlain{"format", &DrmFormat::plain};
constexpr FormatField kDrm{kDrmFormatField, &DrmFormat::fourcc};

// Replaces the field `from` of `structure` with `to`. Returns false if no format remains.
bool translate_formats(GstStructure* structure, FormatField from, FormatField to) {
  const GValue* allowed = gst_structure_get_value(structure, from.name);
  g_auto(GValue) translated = G_VALUE_INIT;
  gst_value_list_init(&translated, 0);
  for (const DrmFormat& format : kDrmFormats) {
    g_auto(GValue) name = G_VALUE_INIT;
    g_value_set_static_string(g_value_init(&name, G_TYPE_STRING), format.*from.spelling);
    if (allowed && !gst_value_intersect(nullptr, allowed, &name)) continue;
    g_value_set_static_string(&name, format.*to.spelling);
    gst_value_list_append_value(&translated, &name);
  }
  const guint count = gst_value_list_get_size(&translated);
  if (count == 0) return false;
  gst_structure_remove_field(structure, from.name);
  gst_structure_set_value(structure, to.name,
                          count == 1 ? gst_value_list_get_value(&translated, 0) : &translated);
  return true;
}

Ref<GstCaps> filter_caps(const GstCaps* caps, GstCapsFilterMapFunc keep_structure) {
  Ref result(gst_caps_copy(caps));
  gst_caps_filter_and_map_in_place(result.get(), keep_structure, nullptr);
  return result;
}

}  // namespace

Ref<GstCaps> to_plain_caps(const GstCaps* caps) {
  return filter_caps(caps, [](GstCapsFeatures*, GstStructure* structure, gpointer) -> gboolean {
    return g_strcmp0(gst_structure_get_string(structure, kPlain.name), "DMA_DRM") != 0 ||
           translate_formats(structure, kDrm, kPlain);
  });
}

Ref<GstCaps> to_drm_caps(const GstCaps* caps) {
  return filter_caps(caps, [](GstCapsFeatures*, GstStructure* structure, gpointer) -> gboolean {
    if (!translate_formats(structure, kPlain, kDrm)) return FALSE;
    gst_structure_set(structure, kPlain.name, G_TYPE_STRING, "DMA_DRM", nullptr);
    return TRUE;
  });
}

}  // namespace gstcl
