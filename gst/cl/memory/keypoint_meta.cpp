#include <gst/video/video.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numbers>
#include <span>

#include "gst/cl/gstclkeypointmeta.h"
#include "gst/cl/memory/storage.hpp"

using namespace gstcl;

namespace {

GstCLKeypointMeta& get_fields(GstMeta* meta) { return *reinterpret_cast<GstCLKeypointMeta*>(meta); }

// Encoders copy metas to their output, where a list would stay allocated as long as the bitstream.
// A buffer without memory is a copy in progress.
bool is_raw_frame(GstBuffer* destination, GstBuffer* source) {
  return gst_buffer_n_memory(destination) == 0 || gst_buffer_get_video_meta(destination) ||
         gst_buffer_get_size(destination) == gst_buffer_get_size(source);
}

gboolean transform_meta(GstBuffer* destination, GstMeta* meta, GstBuffer* source, GQuark type,
                        gpointer data) {
  double scale_x = 1;
  double scale_y = 1;
  if (GST_VIDEO_META_TRANSFORM_IS_SCALE(type)) {
    const auto& [input_info, output_info] = *static_cast<GstVideoMetaTransform*>(data);
    scale_x = static_cast<double>(output_info->width) / input_info->width;
    scale_y = static_cast<double>(output_info->height) / input_info->height;
  } else if (!GST_META_TRANSFORM_IS_COPY(type) || !is_raw_frame(destination, source)) {
    return FALSE;
  }
  return gst_buffer_add_transformed_cl_keypoint_meta(destination, &get_fields(meta), scale_x,
                                                     scale_y, 0, 0) != nullptr;
}

void transform_keypoint(GstCLKeypoint& point, const GstCLKeypointMeta& meta) {
  if (meta.is_transposed) {
    std::swap(point.x, point.y);
    point.angle = std::numbers::pi_v<float> / 2 - point.angle;
  }
  point.x = static_cast<float>((point.x + 0.5) * meta.scale_x + meta.offset_x - 0.5);
  point.y = static_cast<float>((point.y + 0.5) * meta.scale_y + meta.offset_y - 0.5);
  point.sigma *= static_cast<float>(std::sqrt(std::abs(meta.scale_x * meta.scale_y)));
  if (meta.scale_x == meta.scale_y && meta.scale_x > 0 && !meta.is_transposed) return;
  // The angle is that of a gradient, whose components scale inversely to the axes.
  const double angle =
      std::atan2(std::sin(point.angle) / meta.scale_y, std::cos(point.angle) / meta.scale_x);
  point.angle = static_cast<float>(angle < 0 ? angle + 2 * std::numbers::pi : angle);
}

}  // namespace

GType gst_cl_keypoint_meta_api_get_type() {
  static std::array<const gchar*, 4> tags{GST_META_TAG_VIDEO_STR, GST_META_TAG_VIDEO_SIZE_STR,
                                          GST_META_TAG_VIDEO_ORIENTATION_STR, nullptr};
  static const GType api = gst_meta_api_type_register("GstCLKeypointMetaAPI", tags.data());
  return api;
}

const GstMetaInfo* gst_cl_keypoint_meta_get_info() {
  const auto init = [](GstMeta* meta, gpointer, GstBuffer*) -> gboolean {
    get_fields(meta) = {*meta, nullptr, 0, 1, 1, 0, 0, FALSE};
    return TRUE;
  };
  const auto free = [](GstMeta* meta, GstBuffer*) { gst_clear_buffer(&get_fields(meta).list); };
  static const GstMetaInfo* const info =
      gst_meta_register(GST_CL_KEYPOINT_META_API_TYPE, "GstCLKeypointMeta",
                        sizeof(GstCLKeypointMeta), init, free, transform_meta);
  return info;
}

GstCLKeypointMeta* gst_buffer_get_cl_keypoint_meta(GstBuffer* buffer) {
  return reinterpret_cast<GstCLKeypointMeta*>(
      gst_buffer_get_meta(buffer, GST_CL_KEYPOINT_META_API_TYPE));
}

GstCLKeypointMeta* gst_buffer_add_cl_keypoint_meta(GstBuffer* buffer, GstBuffer* list,
                                                   guint capacity) {
  g_return_val_if_fail(gst_buffer_get_size(list) >= GST_CL_KEYPOINT_LIST_SIZE(capacity), nullptr);
  GstMeta* meta = gst_buffer_add_meta(buffer, gst_cl_keypoint_meta_get_info(), nullptr);
  if (!meta) return nullptr;
  get_fields(meta).list = gst_buffer_ref(list);
  get_fields(meta).capacity = capacity;
  return &get_fields(meta);
}

GstCLKeypointMeta* gst_buffer_add_transformed_cl_keypoint_meta(GstBuffer* buffer,
                                                               const GstCLKeypointMeta* source,
                                                               gdouble scale_x, gdouble scale_y,
                                                               gdouble offset_x, gdouble offset_y) {
  g_return_val_if_fail(source, nullptr);
  GstCLKeypointMeta* meta = gst_buffer_add_cl_keypoint_meta(buffer, source->list, source->capacity);
  if (!meta) return nullptr;
  meta->is_transposed = source->is_transposed;
  meta->scale_x = source->scale_x * scale_x;
  meta->scale_y = source->scale_y * scale_y;
  meta->offset_x = source->offset_x * scale_x + offset_x;
  meta->offset_y = source->offset_y * scale_y + offset_y;
  return meta;
}

gboolean gst_cl_keypoint_meta_read(const GstCLKeypointMeta* meta, GBytes** keypoints,
                                   GBytes** descriptors, GError** error) {
  g_return_val_if_fail(meta && meta->list, FALSE);
  GstMapInfo map;
  if (!gst_buffer_map(meta->list, &map, GST_MAP_READ)) {
    return propagate_error(Status(take_memory_error("read the keypoints")), error);
  }
  const guint8* bytes = map.data;
  guint32 count = 0;
  std::memcpy(&count, bytes, sizeof(count));
  count = std::min(count, meta->capacity);
  bytes += sizeof(count);
  if (keypoints) {
    const std::span points(
        static_cast<GstCLKeypoint*>(g_memdup2(bytes, count * sizeof(GstCLKeypoint))), count);
    for (GstCLKeypoint& point : points) transform_keypoint(point, *meta);
    *keypoints = g_bytes_new_take(points.data(), points.size_bytes());
  }
  if (descriptors) {
    *descriptors = g_bytes_new(bytes + meta->capacity * sizeof(GstCLKeypoint),
                               gsize{count} * GST_CL_DESCRIPTOR_SIZE);
  }
  gst_buffer_unmap(meta->list, &map);
  return TRUE;
}
