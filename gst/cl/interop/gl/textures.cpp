#include "gst/cl/interop/gl/textures.hpp"

#include <algorithm>

namespace gstcl {
namespace {

// Mapping for GL performs a pending upload; mapping for writing also invalidates the host copy.
Status map_for_gl(GstBuffer* buffer, guint plane, GstMapFlags access) {
  GstMemory* memory = gst_buffer_peek_memory(buffer, plane);
  GstMapInfo map;
  if (!gst_memory_map(memory, &map, static_cast<GstMapFlags>(access | GST_MAP_GL))) {
    return gl_error("A texture cannot be mapped");
  }
  gst_memory_unmap(memory, &map);
  return {};
}

bool needs_upload(gconstpointer memory) {
  return GST_MEMORY_FLAG_IS_SET(memory, GST_GL_BASE_MEMORY_TRANSFER_NEED_UPLOAD);
}

// The pixels wait in host memory, or in the texture's pixel buffer, where NVIDIA's decoders put
// them.
void count_pending_upload(GstGLMemory* texture, Stats& stats) {
  if (!needs_upload(texture)) return;
  const GstGLBuffer* pixel_buffer = gst_is_gl_memory_pbo(GST_MEMORY_CAST(texture))
                                        ? reinterpret_cast<GstGLMemoryPBO*>(texture)->pbo
                                        : nullptr;
  ++(pixel_buffer && !needs_upload(pixel_buffer) ? stats.gl_copies : stats.uploads);
}

}  // namespace

Error gl_error(const std::string& cause) {
  return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_FAILED, cause + "."};
}

void use_default_strides(const GlContextRef& gl) {
  const auto set_pixel_store = gl->gl_vtable->PixelStorei;
  set_pixel_store(GL_PACK_ALIGNMENT, 4);
  set_pixel_store(GL_UNPACK_ALIGNMENT, 4);
  // OpenGL ES 2 has no row lengths. Elsewhere, other elements may leave theirs set.
  if (gst_gl_context_check_gl_version(gl.get(), GST_GL_API_GLES2, 2, 0) &&
      !gst_gl_context_check_gl_version(gl.get(), GST_GL_API_GLES2, 3, 0)) {
    return;
  }
  set_pixel_store(GL_PACK_ROW_LENGTH, 0);
  set_pixel_store(GL_UNPACK_ROW_LENGTH, 0);
}

Status check_gl(const GlContextRef& gl, const char* action) {
  const GLenum code = gl->gl_vtable->GetError();
  if (code == GL_NO_ERROR) return {};
  return gl_error(
      format_string("OpenGL could not %s: error 0x%x. Use smaller RGBA frames, or set "
                    "GST_CL_GL_ROUTE=copy",
                    action, code));
}

std::optional<Uuid> get_device_uuid(const GlContextRef& gl) {
  return in_gl(gl, [&]() -> std::optional<Uuid> {
    constexpr GLenum kDeviceUuid = 0x9597;
    void (*get_bytes)(GLenum, GLuint, GLubyte*) = nullptr;
    if (!gst_gl_context_check_feature(gl.get(), "GL_EXT_memory_object") ||
        !load_gl_function(gl, "glGetUnsignedBytei_vEXT", get_bytes)) {
      return {};
    }
    Uuid uuid{};
    get_bytes(kDeviceUuid, 0, uuid.data());
    return uuid;
  });
}

std::optional<Uuid> get_device_uuid(const cl::Device& device) {
  Uuid uuid{};
  if (clGetDeviceInfo(device(), CL_DEVICE_UUID_KHR, uuid.size(), uuid.data(), nullptr) !=
      CL_SUCCESS) {
    return {};
  }
  return uuid;
}

std::optional<TexelFormat> get_texel_format(GstGLFormat format) {
  switch (format) {
    case GST_GL_RED:
    case GST_GL_R8:
      return TexelFormat{GST_GL_R8, 1, 1};
    case GST_GL_RG:
    case GST_GL_RG8:
      return TexelFormat{GST_GL_RG8, 2, 1};
    case GST_GL_RGBA:
    case GST_GL_RGBA8:
      return TexelFormat{GST_GL_RGBA8, 4, 1};
    case GST_GL_R16:
      return TexelFormat{format, 1, 2};
    case GST_GL_RG16:
      return TexelFormat{format, 2, 2};
    case GST_GL_RGBA16:
      return TexelFormat{format, 4, 2};
    default:
      return {};
  }
}

Status wait_for_producer(const GlContextRef& gl, GstBuffer* buffer, guint planes, Stats& stats) {
  count_pending_upload(get_texture(buffer, 0), stats);
  GstGLSyncMeta* sync = gst_buffer_get_gl_sync_meta(buffer);
  if (sync) gst_gl_sync_meta_wait(sync, gl.get());
  for (guint i = 0; i < planes; ++i) {
    GstGLMemory* texture = get_texture(buffer, i);
    const bool is_uploaded_now = needs_upload(texture);
    TRY(map_for_gl(buffer, i, GST_MAP_READ));
    // No fence covers the upload, and commands of different contexts are unordered.
    if (texture->mem.context != gl.get() && (!sync || is_uploaded_now)) {
      in_gl(share(texture->mem.context), [&] { texture->mem.context->gl_vtable->Finish(); });
    }
  }
  return {};
}

ReadFramebuffer::ReadFramebuffer(const GlContextRef& gl, const GstGLMemory* texture)
    : gl_functions_(*gl->gl_vtable) {
  // Clear any error that another element left.
  gl_functions_.GetError();
  gl_functions_.GenFramebuffers(1, &id_);
  gl_functions_.BindFramebuffer(GL_FRAMEBUFFER, id_);
  gl_functions_.FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                                     texture->tex_id, 0);
}

ReadFramebuffer::~ReadFramebuffer() {
  gl_functions_.BindFramebuffer(GL_FRAMEBUFFER, 0);
  gl_functions_.DeleteFramebuffers(1, &id_);
}

// Mapping would be simpler, but GStreamer fails on formats that OpenGL ES reads only as RGBA.
Status read_texture(const GlContextRef& gl, const GstGLMemory* texture, const FramePlane& plane,
                    guint8* pixels) {
  const GstGLFuncs& gl_functions = *gl->gl_vtable;
  const Layout& layout = plane.layout;
  const ReadFramebuffer source(gl, texture);
  GstGLFormat format{};
  guint type = 0;
  gst_gl_format_type_from_sized_gl_format(texture->tex_format, &format, &type);
  GLint read_format = format;
  if (format != GST_GL_RGBA && (gst_gl_context_get_gl_api(gl.get()) & GST_GL_API_GLES2)) {
    gl_functions.GetIntegerv(GL_IMPLEMENTATION_COLOR_READ_FORMAT, &read_format);
  }
  use_default_strides(gl);
  if (read_format == format) {
    gl_functions.ReadPixels(layout.left, layout.top, layout.width, layout.height, format, type,
                            pixels);
    return check_gl(gl, "read a texture");
  }
  const size_t rgba_pixel_bytes = type == GL_UNSIGNED_BYTE ? 4 : 8;
  std::vector<guint8> rgba(rgba_pixel_bytes * layout.width * layout.height);
  gl_functions.ReadPixels(layout.left, layout.top, layout.width, layout.height, GL_RGBA, type,
                          rgba.data());
  const guint8* source_pixel = rgba.data();
  for (int y = 0; y < layout.height; ++y, pixels += GST_ROUND_UP_4(get_row_size(plane))) {
    for (int x = 0; x < layout.width; ++x, source_pixel += rgba_pixel_bytes) {
      std::copy_n(source_pixel, plane.pixel_bytes, pixels + x * plane.pixel_bytes);
    }
  }
  return check_gl(gl, "read a texture");
}

Status mark_textures_written(const GlContextRef& gl, GstBuffer* buffer) {
  for (guint i = 0; i < gst_buffer_n_memory(buffer); ++i) {
    // A downstream CPU write leaves this flag on a pooled texture. Mapping would then upload that
    // old frame over the new one.
    GST_MEMORY_FLAG_UNSET(get_texture(buffer, i), GST_GL_BASE_MEMORY_TRANSFER_NEED_UPLOAD);
    TRY(map_for_gl(buffer, i, GST_MAP_WRITE));
  }
  gst_gl_sync_meta_set_sync_point(gst_buffer_get_gl_sync_meta(buffer), gl.get());
  return {};
}

}  // namespace gstcl
