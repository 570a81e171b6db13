#include "gst/cl/memory/allocation.hpp"

#include <gst/gl/gl.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "gst/cl/memory/storage.hpp"

namespace gstcl {

GType get_device_reader_api() {
  // The tag stops elements that copy the frame from passing the API on.
  static std::array<const gchar*, 2> tags{GST_META_TAG_MEMORY_STR, nullptr};
  static const GType api = gst_meta_api_type_register("GstCLDeviceReaderAPI", tags.data());
  return api;
}

bool PoolRequirements::operator==(const PoolRequirements& other) const {
  return std::tie(min_size, alignment_mask, prefix, padding) ==
             std::tie(other.min_size, other.alignment_mask, other.prefix, other.padding) &&
         std::memcmp(&video_alignment, &other.video_alignment, sizeof(video_alignment)) == 0;
}

PoolRequirements parse_pool_requirements(GstQuery* query) {
  PoolRequirements requirements;
  if (gst_query_get_n_allocation_params(query) > 0) {
    GstAllocationParams params;
    gst_query_parse_nth_allocation_param(query, 0, nullptr, &params);
    // Kernels need aligned pixels after the prefix.
    requirements = {0, params.align, GST_ROUND_UP_N(params.prefix, (params.align | 63) + 1),
                    params.padding};
  }
  g_autoptr(GstBufferPool) pool = nullptr;
  if (gst_query_get_n_allocation_pools(query) > 0)
    gst_query_parse_nth_allocation_pool(query, 0, &pool, &requirements.min_size, nullptr, nullptr);
  // Only a video meta can describe padded planes.
  guint index = 0;
  if (!gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, &index)) return requirements;
  GstVideoAlignment& alignment = requirements.video_alignment;
  if (pool) {
    g_autoptr(GstStructure) config = gst_buffer_pool_get_config(pool);
    gst_buffer_pool_config_get_video_alignment(config, &alignment);
  }
  const GstStructure* meta_params = nullptr;
  gst_query_parse_nth_allocation_meta(query, index, &meta_params);
  const auto read_field = [&](const std::string& name, guint& value) {
    if (meta_params) gst_structure_get_uint(meta_params, name.c_str(), &value);
  };
  read_field("padding-top", alignment.padding_top);
  read_field("padding-bottom", alignment.padding_bottom);
  read_field("padding-left", alignment.padding_left);
  read_field("padding-right", alignment.padding_right);
  for (int i = 0; guint& mask : alignment.stride_align)
    read_field(format_string("stride-align%d", i++), mask);
  return requirements;
}

Status configure_pool(GstBufferPool* pool, GstCaps* caps, const GstVideoInfo& info, guint min_count,
                      PoolRequirements requirements) {
  GstStructure* config = gst_buffer_pool_get_config(pool);
  gst_buffer_pool_config_set_params(config, caps, std::max<gsize>(info.size, requirements.min_size),
                                    min_count, 0);
  if (requirements != PoolRequirements()) {
    // The pool refuses strides that are more aligned than the memory.
    for (const guint mask : requirements.video_alignment.stride_align)
      requirements.alignment_mask |= mask;
    const GstAllocationParams params{.align = requirements.alignment_mask,
                                     .prefix = requirements.prefix,
                                     .padding = requirements.padding};
    gst_buffer_pool_config_set_allocator(config, nullptr, &params);
    gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
    gst_buffer_pool_config_set_video_alignment(config, &requirements.video_alignment);
  }
  gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
  if (gst_buffer_pool_has_option(pool, GST_BUFFER_POOL_OPTION_GL_SYNC_META)) {
    gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_GL_SYNC_META);
  }
  if (gst_buffer_pool_set_config(pool, config)) return {};
  return Error{
      GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS,
      format_string("A pool of %dx%d %s frames cannot be set up. Use another size or format.",
                    info.width, info.height, info.finfo->name)};
}

Status ActivePool::configure(const GstVideoInfo& info,
                             const std::function<Ref<GstBufferPool>()>& make_pool,
                             const PoolRequirements& requirements) {
  if (pool_ && gst_video_info_is_equal(&info, &info_) && requirements == requirements_) return {};
  reset();
  Ref pool = make_pool();
  TRY(configure_pool(pool.get(), Ref(gst_video_info_to_caps(&info)).get(), info, 0, requirements));
  gst_buffer_pool_set_active(pool.get(), TRUE);
  pool_ = std::move(pool);
  info_ = info;
  requirements_ = requirements;
  return {};
}

void ActivePool::configure(GstAllocator* allocator, size_t size) {
  if (pool_ && size == info_.size) return;
  reset();
  pool_ = Ref(gst_buffer_pool_new());
  GstStructure* config = gst_buffer_pool_get_config(pool_.get());
  gst_buffer_pool_config_set_params(config, nullptr, size, 0, 0);
  gst_buffer_pool_config_set_allocator(config, allocator, nullptr);
  gst_buffer_pool_set_config(pool_.get(), config);
  gst_buffer_pool_set_active(pool_.get(), TRUE);
  info_.size = size;
}

Result<Ref<GstBuffer>> ActivePool::acquire() const {
  GstBuffer* buffer = nullptr;
  if (pool_ && gst_buffer_pool_acquire_buffer(pool_.get(), &buffer, nullptr) == GST_FLOW_OK) {
    return Ref(buffer);
  }
  return take_memory_error("allocate a frame");
}

void ActivePool::reset() {
  if (pool_) gst_buffer_pool_set_active(std::exchange(pool_, {}).get(), FALSE);
}

}  // namespace gstcl
