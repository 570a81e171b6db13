#include "gst/base/caps.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <vector>

#include "gst/cl/gstclmemory.h"
#include "gst/cl/interop/memory_backend.hpp"

namespace gstcl {
namespace {

constexpr std::array kFilterFormats{
    GST_VIDEO_FORMAT_RGBA,      GST_VIDEO_FORMAT_BGRA,      GST_VIDEO_FORMAT_ARGB,
    GST_VIDEO_FORMAT_ABGR,      GST_VIDEO_FORMAT_RGBx,      GST_VIDEO_FORMAT_BGRx,
    GST_VIDEO_FORMAT_xRGB,      GST_VIDEO_FORMAT_xBGR,      GST_VIDEO_FORMAT_NV12,
    GST_VIDEO_FORMAT_I420,      GST_VIDEO_FORMAT_YV12,      GST_VIDEO_FORMAT_NV21,
    GST_VIDEO_FORMAT_Y42B,      GST_VIDEO_FORMAT_NV16,      GST_VIDEO_FORMAT_NV61,
    GST_VIDEO_FORMAT_Y444,      GST_VIDEO_FORMAT_NV24,      GST_VIDEO_FORMAT_GRAY8,
    GST_VIDEO_FORMAT_P010_10LE, GST_VIDEO_FORMAT_I420_10LE, GST_VIDEO_FORMAT_I422_10LE,
    GST_VIDEO_FORMAT_Y444_10LE, GST_VIDEO_FORMAT_P012_LE,   GST_VIDEO_FORMAT_I420_12LE,
    GST_VIDEO_FORMAT_I422_12LE, GST_VIDEO_FORMAT_Y444_12LE, GST_VIDEO_FORMAT_P016_LE,
    GST_VIDEO_FORMAT_Y444_16LE, GST_VIDEO_FORMAT_RGBA64_LE, GST_VIDEO_FORMAT_GRAY16_LE};

// The formats that only converting elements support.
constexpr std::array kConverterFormats{
    GST_VIDEO_FORMAT_YUY2,      GST_VIDEO_FORMAT_UYVY,      GST_VIDEO_FORMAT_YVYU,
    GST_VIDEO_FORMAT_Y210,      GST_VIDEO_FORMAT_Y212_LE,   GST_VIDEO_FORMAT_AYUV,
    GST_VIDEO_FORMAT_VUYA,      GST_VIDEO_FORMAT_AYUV64,    GST_VIDEO_FORMAT_RGB,
    GST_VIDEO_FORMAT_BGR,       GST_VIDEO_FORMAT_ARGB64,    GST_VIDEO_FORMAT_ARGB64_LE,
    GST_VIDEO_FORMAT_BGRA64_LE, GST_VIDEO_FORMAT_RGBA64_BE, GST_VIDEO_FORMAT_GRAY16_BE,
    GST_VIDEO_FORMAT_GBR,       GST_VIDEO_FORMAT_GBR_10LE,  GST_VIDEO_FORMAT_GBR_12LE,
    GST_VIDEO_FORMAT_GBRA,      GST_VIDEO_FORMAT_GBRA_10LE, GST_VIDEO_FORMAT_GBRA_12LE,
    GST_VIDEO_FORMAT_A420,      GST_VIDEO_FORMAT_A420_10LE, GST_VIDEO_FORMAT_A422_10LE,
    GST_VIDEO_FORMAT_A444_10LE};

// Looked up by name, because GStreamer 1.22 does not have them.
constexpr std::array kNewerConverterFormats{"A422",      "A444",       "A420_12LE", "A422_12LE",
                                            "A444_12LE", "A420_16LE",  "A422_16LE", "A444_16LE",
                                            "GBR_16LE",  "GRAY10_LE16"};

std::vector<GstVideoFormat> list_formats(GstPadDirection direction, bool converts) {
  std::vector<GstVideoFormat> formats(kFilterFormats.begin(), kFilterFormats.end());
  if (!converts) return formats;
  formats.append_range(kConverterFormats);
  // The kernels read 4:1:1 but do not write it.
  if (direction == GST_PAD_SINK) formats.push_back(GST_VIDEO_FORMAT_Y41B);
  std::ranges::transform(kNewerConverterFormats, std::back_inserter(formats),
                         gst_video_format_from_string);
  std::erase(formats, GST_VIDEO_FORMAT_UNKNOWN);
  return formats;
}

GstStructure* make_structure(std::span<const GstVideoFormat> formats) {
  const Ref caps(gst_video_make_raw_caps(formats.data(), formats.size()));
  GstStructure* structure = gst_structure_copy(gst_caps_get_structure(caps.get(), 0));
  for (const char* dimension : {"width", "height"}) {
    gst_structure_set(structure, dimension, GST_TYPE_INT_RANGE, 1, kMaxDimension, nullptr);
  }
  return structure;
}

GstCaps* copy_with_memory_type(const GstCaps* caps, const MemoryType& type) {
  GstCaps* copy = gst_caps_copy(caps);
  gst_caps_set_features_simple(copy, gst_caps_features_new_single(type.caps_feature));
  for (guint i = 0; i < gst_caps_get_size(copy); ++i) {
    GstStructure* structure = gst_caps_get_structure(copy, i);
    for (const MemoryType& other : get_memory_types()) {
      if (other.field_name) gst_structure_remove_field(structure, other.field_name);
    }
    if (type.field_name)
      gst_structure_set(structure, type.field_name, G_TYPE_STRING, type.field_value, nullptr);
  }
  return type.make_alias_caps ? gst_caps_merge(copy, type.make_alias_caps(copy).release()) : copy;
}

auto list_memory_types(GstPadDirection direction) {
  return get_memory_types() | std::views::filter([=](const MemoryType& type) {
           return direction == GST_PAD_SINK || !type.is_input_only;
         });
}

Ref<GstCaps> filter_by_feature(const GstCaps* caps, const char* feature) {
  const Ref filter(gst_caps_new_empty_simple("video/x-raw"));
  gst_caps_set_features_simple(filter.get(), gst_caps_features_new_single(feature));
  return intersect_caps(const_cast<GstCaps*>(caps), filter.get());
}

}  // namespace

Ref<GstCaps> make_template_caps(GstPadDirection direction, bool converts) {
  const std::vector formats = list_formats(direction, converts);
  Ref all(gst_caps_new_empty());
  for (const MemoryType& type : list_memory_types(direction)) {
    // Sources choose the first format that they support: RGBA, else an 8-bit format.
    // Intersection keeps the order of structures but not of lists, so each rank has its own.
    std::array<std::vector<GstVideoFormat>, 3> ranks;
    for (const GstVideoFormat format : formats) {
      if (type.supports_format && !type.supports_format(format)) continue;
      const bool is_high_depth = gst_video_format_get_info(format)->bits > 8;
      ranks.at(format == GST_VIDEO_FORMAT_RGBA ? 0 : is_high_depth ? 2 : 1).push_back(format);
    }
    const Ref caps(gst_caps_new_full(make_structure(ranks[0]), make_structure(ranks[1]),
                                     make_structure(ranks[2]), nullptr));
    gst_caps_append(all.get(), copy_with_memory_type(caps.get(), type));
  }
  return all;
}

Ref<GstCaps> in_any_memory(GstPadDirection direction, const GstCaps* caps) {
  GstCaps* all = gst_caps_new_empty();
  for (const MemoryType& type : list_memory_types(direction))
    all = gst_caps_merge(all, copy_with_memory_type(caps, type));
  return Ref(all);
}

Ref<GstCaps> choose_memory(GstPad* source_pad, const GstCaps* candidates) {
  // Query without a filter, which would impose its own order.
  const Ref peer_caps(gst_pad_peer_query_caps(source_pad, nullptr));
  std::vector<MemoryType> order;
  bool is_peer_opencl = false;
  for (guint i = 0; i < gst_caps_get_size(peer_caps.get()); ++i) {
    const GstCapsFeatures* features = gst_caps_get_features(peer_caps.get(), i);
    if (gst_caps_features_is_any(features)) break;
    is_peer_opencl |=
        gst_caps_features_contains(features, GST_CAPS_FEATURE_MEMORY_CL_MEMORY) != FALSE;
    std::ranges::copy_if(get_memory_types(), std::back_inserter(order),
                         [&](const MemoryType& type) {
                           return gst_caps_features_contains(features, type.caps_feature);
                         });
  }
  // Our elements list GL first if a GL element follows, but only the last should write textures.
  if (is_peer_opencl) std::erase_if(order, std::mem_fn(&MemoryType::is_external));
  order.append_range(get_memory_types());
  for (const MemoryType& type : order) {
    if (Ref chosen = filter_by_feature(candidates, type.caps_feature);
        !gst_caps_is_empty(chosen.get()))
      return chosen;
  }
  return Ref(gst_caps_copy(candidates));
}

}  // namespace gstcl
