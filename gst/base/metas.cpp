#include "gst/base/metas.hpp"

#include <gst/gl/gl.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string_view>

#include "gst/cl/gstclkeypointmeta.h"
#include "gst/cl/interop/dmabuf/drm_caps.hpp"
#include "gst/cl/memory/frame.hpp"

namespace gstcl {
namespace {

bool has_tag(const GstMeta* meta, const char* tag) {
  return gst_meta_api_type_has_tag(meta->info->api, g_quark_from_static_string(tag));
}

bool is_valid_after_filtering(const GstMeta* meta) {
  constexpr std::array<std::string_view, 4> kSupportedTags{
      GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_ORIENTATION_STR, GST_META_TAG_VIDEO_SIZE_STR,
      GST_META_TAG_VIDEO_COLORSPACE_STR};
  if (!meta->info->transform_func || GST_META_FLAG_IS_SET(meta, GST_META_FLAG_POOLED)) return false;
  // The GL sync meta has no tags, but applies only to the input's textures.
  if (meta->info->api == GST_GL_SYNC_META_API_TYPE) return false;
  for (const gchar* const* tag = gst_meta_api_type_get_tags(meta->info->api); tag && *tag; ++tag) {
    if (!std::ranges::contains(kSupportedTags, *tag)) return false;
  }
  return true;
}

struct Interval {
  guint begin;
  guint length;
};

// Clips to [0, output_size]. An interval that overlaps the output keeps at least one pixel.
std::optional<Interval> map_interval(Interval interval, AxisMap map, int output_size) {
  const auto [lower, upper] =
      std::minmax({map.map_position(interval.begin),
                   map.map_position(static_cast<double>(interval.begin) + interval.length)});
  const double begin = std::max(lower, 0.0);
  const double end = std::min<double>(upper, output_size);
  if (end <= begin) return {};
  const auto first = static_cast<guint>(std::min<long>(std::lround(begin), output_size - 1));
  return Interval{first, std::max(static_cast<guint>(std::lround(end)), first + 1) - first};
}

void copy_region(const GstVideoRegionOfInterestMeta& region, const PositionMap& map,
                 GstBuffer* output, const GstVideoInfo& output_info) {
  const std::array<Interval, 2> sides{{{region.x, region.w}, {region.y, region.h}}};
  const auto columns = map_interval(sides.at(map.is_transposing), map.x, output_info.width);
  const auto rows = map_interval(sides.at(!map.is_transposing), map.y, output_info.height);
  if (!columns || !rows) return;
  GstVideoRegionOfInterestMeta* copy = gst_buffer_add_video_region_of_interest_meta_id(
      output, region.roi_type, columns->begin, rows->begin, columns->length, rows->length);
  copy->id = region.id;
  copy->parent_id = region.parent_id;
  for (const GList* link = region.params; link; link = link->next) {
    gst_video_region_of_interest_meta_add_param(copy,
                                                gst_structure_copy(GST_STRUCTURE(link->data)));
  }
}

void copy_keypoints(GstCLKeypointMeta source, const PositionMap& map, GstBuffer* output) {
  if (map.is_transposing) {
    std::swap(source.scale_x, source.scale_y);
    std::swap(source.offset_x, source.offset_y);
    source.is_transposed = !source.is_transposed;
  }
  gst_buffer_add_transformed_cl_keypoint_meta(output, &source, map.x.scale, map.y.scale,
                                              map.x.offset, map.y.offset);
}

}  // namespace

void copy_metas(GstBuffer* input, const GstVideoInfo& input_info, GstBuffer* output,
                const GstVideoInfo& output_info, PositionMap map, bool has_window) {
  gst_buffer_copy_into(
      output, input,
      static_cast<GstBufferCopyFlags>(GST_BUFFER_COPY_FLAGS | GST_BUFFER_COPY_TIMESTAMPS), 0, -1);
  const bool is_resized =
      input_info.width != output_info.width || input_info.height != output_info.height;
  const GstVideoCropMeta* applied_crop = get_applied_crop(input, input_info);
  if (applied_crop) {
    const std::array corner{applied_crop->x, applied_crop->y};
    map.x.offset -= corner.at(map.is_transposing) * map.x.scale;
    map.y.offset -= corner.at(!map.is_transposing) * map.y.scale;
  }
  gpointer state = nullptr;
  while (GstMeta* meta = gst_buffer_iterate_meta(input, &state)) {
    if (!is_valid_after_filtering(meta) ||
        ((applied_crop || has_window) && meta->info->api == GST_VIDEO_CROP_META_API_TYPE))
      continue;
    if (meta->info->api == GST_CL_KEYPOINT_META_API_TYPE) {
      copy_keypoints(*reinterpret_cast<GstCLKeypointMeta*>(meta), map, output);
    } else if (meta->info->api == GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE &&
               (applied_crop || map != PositionMap())) {
      copy_region(*reinterpret_cast<GstVideoRegionOfInterestMeta*>(meta), map, output, output_info);
    } else if (is_resized && has_tag(meta, GST_META_TAG_VIDEO_SIZE_STR)) {
      GstVideoMetaTransform scale{const_cast<GstVideoInfo*>(&input_info),
                                  const_cast<GstVideoInfo*>(&output_info)};
      meta->info->transform_func(output, meta, input, gst_video_meta_transform_scale_get_quark(),
                                 &scale);
    } else {
      GstMetaTransformCopy full_copy{FALSE, 0, static_cast<gsize>(-1)};
      meta->info->transform_func(output, meta, input, _gst_meta_transform_copy, &full_copy);
    }
  }
}

Ref<GstBuffer> make_metas_writable(Ref<GstBuffer> buffer) {
  if (gst_buffer_is_writable(buffer.get())) return buffer;
  Ref copy(gst_buffer_copy(buffer.get()));
  // Keeps the original out of its pool while its memory is in use.
  gst_buffer_add_parent_buffer_meta(copy.get(), buffer.get());
  return copy;
}

Ref<GstEvent> map_navigation(Ref<GstEvent> event, GstPad* sink, GstPad* source,
                             const std::optional<PositionMap>& known_map) {
  if (GST_EVENT_TYPE(event.get()) != GST_EVENT_NAVIGATION) return event;
  const Ref input(gst_pad_get_current_caps(sink));
  const Ref output(gst_pad_get_current_caps(source));
  GstVideoInfo output_info;
  GstVideoInfo input_info;
  double x = 0;
  double y = 0;
  if (!input || !output || !gst_video_info_from_caps(&output_info, output.get()) ||
      !gst_video_info_from_caps(&input_info, to_plain_caps(input.get()).get()) ||
      !gst_navigation_event_get_coordinates(event.get(), &x, &y)) {
    return event;
  }
  Ref mapped(gst_event_make_writable(event.release()));
  const PositionMap map =
      known_map.value_or(PositionMap{AxisMap::from_sizes(input_info.width, output_info.width),
                                     AxisMap::from_sizes(input_info.height, output_info.height)});
  const std::array position{map.x.unmap_position(x), map.y.unmap_position(y)};
  gst_navigation_event_set_coordinates(mapped.get(), position.at(map.is_transposing),
                                       position.at(!map.is_transposing));
  return mapped;
}

}  // namespace gstcl
