#include "gst/cl/interop/gl/route.hpp"

#include "gst/cl/interop/gl/textures.hpp"

namespace gstcl {

bool GlRoute::can_import(GstBuffer* buffer, const Frame& frame) const {
  if (gst_buffer_n_memory(buffer) < frame.n_planes) return false;
  for (guint i = 0; i < frame.n_planes; ++i) {
    if (!gst_is_gl_memory(gst_buffer_peek_memory(buffer, i))) return false;
    GstGLMemory* texture = get_texture(buffer, i);
    const Layout& layout = frame.planes[i].layout;
    if (texture->tex_target != GST_GL_TEXTURE_TARGET_2D ||
        !(texture->mem.context == gl.get() ||
          gst_gl_context_can_share(texture->mem.context, gl.get())) ||
        layout.left + layout.width > gst_gl_memory_get_texture_width(texture) ||
        layout.top + layout.height > gst_gl_memory_get_texture_height(texture)) {
      return false;
    }
  }
  return true;
}

void GlRoute::describe(Frame& frame) const {
  for (guint i = 0; uses_images() && i < frame.n_planes; ++i) {
    const auto texel = get_texel_format(gst_gl_format_from_video_info(gl.get(), frame.info, i));
    frame.planes[i].image_channels = texel ? texel->channels : 0;
  }
}

}  // namespace gstcl
