#include "split.hpp"

#include <gst/gl/gl.h>
#include <gst/gl/gstglfuncs.h>

namespace {

struct Copy {
  GstBuffer* source;
  GstBuffer* destination;
  double fraction;
};

GstGLMemory* get_texture(GstBuffer* buffer) {
  return reinterpret_cast<GstGLMemory*>(gst_buffer_peek_memory(buffer, 0));
}

void copy_left_part(GstGLContext* context, gpointer data) {
  const Copy& copy = *static_cast<Copy*>(data);
  const GstGLFuncs& gl = *context->gl_vtable;
  GstGLMemory* destination = get_texture(copy.destination);
  GLuint framebuffer = 0;
  gl.GenFramebuffers(1, &framebuffer);
  gl.BindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  gl.FramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D,
                          get_texture(copy.source)->tex_id, 0);
  gl.BindTexture(GL_TEXTURE_2D, destination->tex_id);
  gl.CopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0,
                       static_cast<int>(destination->info.width * copy.fraction),
                       destination->info.height);
  gl.BindTexture(GL_TEXTURE_2D, 0);
  gl.BindFramebuffer(GL_FRAMEBUFFER, 0);
  gl.DeleteFramebuffers(1, &framebuffer);
  gst_gl_sync_meta_set_sync_point(gst_buffer_get_gl_sync_meta(copy.destination), context);
}

}  // namespace

Split::Split(GstPad* before, GstPad* after) {
  const auto store_original = [](GstPad*, GstPadProbeInfo* probe, gpointer data) {
    auto& self = *static_cast<Split*>(data);
    gst_buffer_replace(&self.original_,
                       self.position > 0 ? GST_PAD_PROBE_INFO_BUFFER(probe) : nullptr);
    return GST_PAD_PROBE_OK;
  };
  const auto restore = [](GstPad*, GstPadProbeInfo* probe, gpointer data) {
    auto& self = *static_cast<Split*>(data);
    self.restore_left_part(GST_PAD_PROBE_INFO_BUFFER(probe));
    gst_clear_buffer(&self.original_);
    return GST_PAD_PROBE_OK;
  };
  gst_pad_add_probe(before, GST_PAD_PROBE_TYPE_BUFFER, store_original, this, nullptr);
  gst_pad_add_probe(after, GST_PAD_PROBE_TYPE_BUFFER, restore, this, nullptr);
}

void Split::restore_left_part(GstBuffer* filtered) const {
  // With every filter off, the frame passes through as it is.
  if (!original_ || get_texture(original_) == get_texture(filtered)) return;
  Copy copy{original_, filtered, position};
  gst_gl_context_thread_add(get_texture(filtered)->mem.context, copy_left_part, &copy);
}
