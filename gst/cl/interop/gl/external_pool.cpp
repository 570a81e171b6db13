#include "gst/cl/interop/gl/external_pool.hpp"

#include "gst/support/log.hpp"

#define GST_CAT_DEFAULT gstcl::get_gl_log()

namespace gstcl {
namespace {

// GL elements draw only into pools that are GstGLBufferPools.
struct GstCLTexturePool {
  GstGLBufferPool parent;
  ExternalDriversRef drivers;
  // Accessed atomically.
  gboolean has_shared_buffers;
};

struct GstCLTexturePoolClass {
  GstGLBufferPoolClass parent;
};

G_DEFINE_TYPE(GstCLTexturePool, gst_cl_texture_pool, GST_TYPE_GL_BUFFER_POOL)

GstCLTexturePool& as_texture_pool(gpointer pool) { return *static_cast<GstCLTexturePool*>(pool); }

Result<Ref<GstBuffer>> make_buffer(const ExternalDriversRef& drivers,
                                   GstGLVideoAllocationParams& requested) {
  const GstVideoInfo& info = *requested.v_info;
  if (requested.target != GST_GL_TEXTURE_TARGET_2D || requested.valign->padding_left ||
      requested.valign->padding_top ||
      GST_VIDEO_INFO_MULTIVIEW_MODE(&info) == GST_VIDEO_MULTIVIEW_MODE_SEPARATED) {
    return gl_error("Only plain 2D textures can be shared");
  }
  Frame frame = make_default_frame(info);
  std::vector<std::unique_ptr<ExternalTexture>> textures;
  std::vector<gpointer> ids;
  for (guint i = 0; i < frame.n_planes; ++i) {
    const auto format =
        get_texel_format(gst_gl_format_from_video_info(drivers->gl.get(), &info, i));
    if (!format) return gl_error("OpenCL has no image of this texture format");
    auto& texture = textures.emplace_back(std::make_unique<ExternalTexture>(drivers));
    TRY(SharedTexture::check_descriptor_budget());
    TRY(texture->allocate(*format, frame.planes[i].layout.width, frame.planes[i].layout.height));
    ids.push_back(GUINT_TO_POINTER(texture->id));
  }
  Ref buffer(gst_buffer_new());
  // NVIDIA's codecs reach a texture only through its pixel buffer.
  const Ref allocator(gst_allocator_find(GST_GL_MEMORY_PBO_ALLOCATOR_NAME));
  GstGLVideoAllocationParams* wrap_params = gst_gl_video_allocation_params_new_wrapped_texture(
      drivers->gl.get(), nullptr, &info, 0, requested.valign, requested.target, {}, 0, nullptr,
      nullptr);
  const bool wrapped =
      gst_gl_memory_setup_buffer(GST_GL_MEMORY_ALLOCATOR(allocator.get()), buffer.get(),
                                 wrap_params, nullptr, ids.data(), ids.size());
  gst_gl_allocation_params_free(&wrap_params->parent);
  if (!wrapped) return gl_error("GStreamer cannot wrap a texture");
  for (guint i = 0; i < frame.n_planes; ++i) {
    SharedTexture::attach(get_texture(buffer.get(), i), ExternalTexture::quark(),
                          std::move(textures[i]));
  }
  gst_buffer_add_gl_sync_meta(drivers->gl.get(), buffer.get());
  return buffer;
}

GstFlowReturn alloc_buffer(GstBufferPool* pool, GstBuffer** buffer,
                           GstBufferPoolAcquireParams* params) {
  const ExternalDriversRef& drivers = as_texture_pool(pool).drivers;
  GstGLAllocationParams* requested =
      gst_gl_buffer_pool_get_gl_allocation_params(&as_texture_pool(pool).parent);
  auto shared = in_gl(drivers->gl, [&] {
    return make_buffer(drivers, *reinterpret_cast<GstGLVideoAllocationParams*>(requested));
  });
  gst_gl_allocation_params_free(requested);
  if (shared) {
    g_atomic_int_set(&as_texture_pool(pool).has_shared_buffers, TRUE);
    *buffer = shared->release();
    return GST_FLOW_OK;
  }
  GST_INFO_OBJECT(pool, "allocating an unshared texture: %s", shared.error().message.c_str());
  return GST_BUFFER_POOL_CLASS(gst_cl_texture_pool_parent_class)
      ->alloc_buffer(pool, buffer, params);
}

// Frees unshared buffers instead of reusing them, so that copying ends when downstream releases the
// shared ones.
void release_buffer(GstBufferPool* pool, GstBuffer* buffer) {
  const GstCLTexturePool& self = as_texture_pool(pool);
  if (g_atomic_int_get(&self.has_shared_buffers) && gst_buffer_n_memory(buffer) > 0 &&
      !SharedTexture::find(get_texture(buffer, 0), ExternalTexture::quark(),
                           *self.drivers->runtime)) {
    GST_BUFFER_FLAG_SET(buffer, GST_BUFFER_FLAG_TAG_MEMORY);
  }
  GST_BUFFER_POOL_CLASS(gst_cl_texture_pool_parent_class)->release_buffer(pool, buffer);
}

void gst_cl_texture_pool_init(GstCLTexturePool* self) { new (&self->drivers) ExternalDriversRef(); }

void gst_cl_texture_pool_class_init(GstCLTexturePoolClass* pool_class) {
  GST_BUFFER_POOL_CLASS(pool_class)->alloc_buffer = alloc_buffer;
  GST_BUFFER_POOL_CLASS(pool_class)->release_buffer = release_buffer;
  G_OBJECT_CLASS(pool_class)->finalize = [](GObject* pool) {
    as_texture_pool(pool).drivers.~ExternalDriversRef();
    G_OBJECT_CLASS(gst_cl_texture_pool_parent_class)->finalize(pool);
  };
}

}  // namespace

Ref<GstBufferPool> make_external_pool(const ExternalDriversRef& drivers) {
  gst_gl_memory_pbo_init_once();
  auto pool = make_object<GstBufferPool>(gst_cl_texture_pool_get_type());
  as_texture_pool(pool.get()).parent.context = GlContextRef(drivers->gl).release();
  as_texture_pool(pool.get()).drivers = drivers;
  return pool;
}

}  // namespace gstcl
