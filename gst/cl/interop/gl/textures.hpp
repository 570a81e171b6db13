// GL texture operations that all routes use.
#pragma once

#include <array>
#include <optional>

#include "gst/cl/interop/gl/route.hpp"

namespace gstcl {

// Runs `call` with the context current, and returns its result.
template <class Call>
auto in_gl(const GlContextRef& gl, Call call) {
  if constexpr (std::is_void_v<decltype(call())>) {
    const auto entry = [](GstGLContext*, gpointer task) { (*static_cast<Call*>(task))(); };
    gst_gl_context_thread_add(gl.get(), entry, &call);
  } else {
    std::optional<decltype(call())> result;
    in_gl(gl, [&] { result.emplace(call()); });
    return std::move(*result);
  }
}

Error gl_error(const std::string& cause);

// Makes GL read and write host rows at GStreamer's default strides.
void use_default_strides(const GlContextRef& gl);

// Fails if a GL call has failed since the last glGetError().
Status check_gl(const GlContextRef& gl, const char* action);

template <class Function>
Status load_gl_function(const GlContextRef& gl, const char* name, Function& function) {
  function = reinterpret_cast<Function>(gst_gl_context_get_proc_address(gl.get(), name));
  if (!function) return gl_error(format_string("OpenGL lacks %s", name));
  return {};
}

using Uuid = std::array<unsigned char, 16>;

// The device UUID, which OpenGL, Vulkan and OpenCL report identically.
std::optional<Uuid> get_device_uuid(const GlContextRef& gl);
std::optional<Uuid> get_device_uuid(const cl::Device& device);

struct TexelFormat {
  GstGLFormat sized;
  int channels;
  int channel_bytes;
};

// Empty if OpenCL has no equivalent image format.
std::optional<TexelFormat> get_texel_format(GstGLFormat format);

inline GstGLMemory* get_texture(GstBuffer* buffer, guint plane) {
  return reinterpret_cast<GstGLMemory*>(gst_buffer_peek_memory(buffer, plane));
}

// Whether `memory` wraps an EGLImage, such as one plane of a dma-buf. Mesa exports those to OpenCL
// without the plane offset, so that chroma would be read from luma.
inline bool is_egl_image(GstMemory* memory) { return gst_memory_is_type(memory, "GLMemoryEGL"); }

// The functions below require the context to be current.

// Orders the context's next commands after the commands that wrote `buffer`. If its pixels are not
// in its textures yet, copies them there and counts that in `stats`.
Status wait_for_producer(const GlContextRef& gl, GstBuffer* buffer, guint planes, Stats& stats);
// Attaches a texture as the source of reads and copies, for the lifetime of this object.
class ReadFramebuffer : Immovable {
 public:
  ReadFramebuffer(const GlContextRef& gl, const GstGLMemory* texture);
  ~ReadFramebuffer();

 private:
  const GstGLFuncs& gl_functions_;
  GLuint id_ = 0;
};

// Reads the part of `texture` that `plane` describes into rows of GStreamer's default stride.
Status read_texture(const GlContextRef& gl, const GstGLMemory* texture, const FramePlane& plane,
                    guint8* pixels);
// Invalidates the host copies of the textures of `buffer`, and sets its sync point.
Status mark_textures_written(const GlContextRef& gl, GstBuffer* buffer);

}  // namespace gstcl
