// Routes that transfer frames between OpenGL and OpenCL.
#pragma once

#include <gst/gl/gl.h>
#include <gst/gl/gstglfuncs.h>

#include "gst/cl/interop/memory_backend.hpp"

namespace gstcl {

using GlContextRef = Ref<GstGLContext>;

class GlRoute;

struct GlExecutionContext : ExecutionContext {
  std::shared_ptr<GlRoute> gl;
};

class GlRoute : Immovable, public std::enable_shared_from_this<GlRoute> {
 public:
  explicit GlRoute(GlContextRef context) : gl(std::move(context)) {}
  virtual ~GlRoute() = default;

  // The value of `gl-route` in `stats`.
  virtual const char* name() const = 0;
  // Whether kernels receive shared textures as images rather than buffers.
  virtual bool uses_images() const = 0;
  // A pool of the textures that this route can use without a copy.
  virtual Ref<GstBufferPool> make_pool() { return Ref(gst_gl_buffer_pool_new(gl.get())); }
  // Access::kRead or Access::kOverwrite. Buffers to overwrite come from make_pool(), and GL must
  // have finished with them.
  virtual std::unique_ptr<FrameAccess> make_access(const GlExecutionContext& execution,
                                                   Access access) = 0;

  // Whether `buffer` is 2D textures that this route's GL context can use.
  bool can_import(GstBuffer* buffer, const Frame& frame) const;
  // Sets `image_channels` for the planes that kernels receive as images. A frame whose textures
  // cannot be shared is passed in a buffer regardless.
  void describe(Frame& frame) const;

  const GlContextRef gl;
};

using GlRouteRef = std::shared_ptr<GlRoute>;

// These fail, with the reason, if the drivers lack a required extension.
Result<GlRouteRef> open_external_memory_route(const GlContextRef& gl, const ContextRef& context);
Result<GlRouteRef> open_gl_sharing_route(const GlContextRef& gl, const ContextRef& context);
GlRouteRef open_copy_route(const GlContextRef& gl);

// Access through host memory, which works for any texture.
std::unique_ptr<FrameAccess> make_copy_access(const GlExecutionContext& execution, Access access);

// A new OpenCL context on one of `devices` that shares objects with `gl`.
Result<ContextRef> create_sharing_context(const GlContextRef& gl,
                                          const std::vector<cl::Device>& devices);

}  // namespace gstcl
