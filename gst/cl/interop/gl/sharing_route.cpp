// The route through cl_khr_gl_sharing.
#include <CL/cl_gl.h>

#include <algorithm>

#include "gst/cl/device/device_selection.hpp"
#include "gst/cl/interop/gl/shared_access.hpp"

namespace gstcl {
namespace {

class SharingAccess : public SharedAccess {
 public:
  using SharedAccess::SharedAccess;

 private:
  SharedTexture* share(GstBuffer* buffer, guint plane) override {
    static const GQuark kRoute = g_quark_from_static_string("GstCLSharedImage");
    GstGLMemory* texture = get_texture(buffer, plane);
    // While OpenCL has acquired a texture, no other holder may use it, even for reading.
    if (!gst_buffer_is_writable(buffer) || !gst_memory_is_writable(GST_MEMORY_CAST(texture)) ||
        is_egl_image(GST_MEMORY_CAST(texture)) || !get_texel_format(texture->tex_format)) {
      return nullptr;
    }
    const auto& runtime = execution().context->state.get_shared_runtime();
    if (SharedTexture* cached = SharedTexture::find(texture, kRoute, *runtime)) return cached;
    auto shared = std::make_unique<SharedTexture>();
    if (!SharedTexture::check_descriptor_budget()) return nullptr;
    shared->runtime = runtime;
    shared->id = texture->tex_id;
    shared->memory = cl::Memory(clCreateFromGLTexture(runtime->context(), CL_MEM_READ_WRITE,
                                                      GL_TEXTURE_2D, 0, texture->tex_id, nullptr),
                                false);
    return shared->memory() ? SharedTexture::attach(texture, kRoute, std::move(shared)) : nullptr;
  }

  // Without cl_khr_gl_event, which few drivers have, only glFinish() orders the two APIs.
  Status acquire_textures() override {
    finish_gl();
    return check_opencl(clEnqueueAcquireGLObjects(queue().get_handle(), memories().size(),
                                                  memories().data(), 0, nullptr, nullptr),
                        "acquire a texture");
  }

  Status release_textures() override {
    TRY(check_opencl(clEnqueueReleaseGLObjects(queue().get_handle(), memories().size(),
                                               memories().data(), 0, nullptr, nullptr),
                     "release a texture"));
    return writes() ? finish_opencl() : Status();
  }
};

class SharingRoute : public GlRoute {
 public:
  using GlRoute::GlRoute;

  const char* name() const override { return "gl-sharing"; }
  bool uses_images() const override { return true; }
  std::unique_ptr<FrameAccess> make_access(const GlExecutionContext& execution,
                                           Access access) override {
    return std::make_unique<SharingAccess>(execution, access);
  }
};

bool is_egl(const GlContextRef& gl) {
  return gst_gl_context_get_gl_platform(gl.get()) == GST_GL_PLATFORM_EGL;
}

Status check_sharing_support(const GlContextRef& gl, const cl::Device& device) {
  const DeviceProfile profile = DeviceProfile::query(device);
  const GlSharingPolicy policy = profile.gl_sharing;
  if (policy == GlSharingPolicy::kOptIn) {
    if (g_strcmp0(g_getenv("GST_CL_GL_ROUTE"), "gl-sharing") == 0) return {};
    return gl_error("This driver's cl_khr_gl_sharing is used only with GST_CL_GL_ROUTE=gl-sharing");
  }
  if (!has_extension(device, "cl_khr_gl_sharing")) {
    return gl_error("The OpenCL device lacks cl_khr_gl_sharing");
  }
  if (policy == GlSharingPolicy::kDisabled) {
    return gl_error(format_string("cl_khr_gl_sharing crashes in this driver (%s)",
                                  profile.driver_version.c_str()));
  }
  if (policy != GlSharingPolicy::kRequiresMesaFlush || !is_egl(gl)) return {};
  void (*flush_objects)() = nullptr;
  return in_gl(gl,
               [&] { return load_gl_function(gl, "eglGLInteropFlushObjectsMESA", flush_objects); });
}

// Under X11 or Wayland, an EGL context's GstGLDisplay is not the EGLDisplay.
guintptr get_current_display(const GlContextRef& gl) {
  guintptr (*get_display)() = nullptr;
  return is_egl(gl) && load_gl_function(gl, "eglGetCurrentDisplay", get_display)
             ? get_display()
             : gst_gl_display_get_handle(gl->display);
}

}  // namespace

Result<GlRouteRef> open_gl_sharing_route(const GlContextRef& gl, const ContextRef& context) {
  const Runtime& runtime = context->state.get_runtime();
  // Checked first: PoCL crashes on a query of CL_CONTEXT_PROPERTIES if the context has none.
  TRY(check_sharing_support(gl, runtime.device));
  const auto properties = runtime.context.getInfo<CL_CONTEXT_PROPERTIES>();
  if (!std::ranges::contains(properties, CL_GL_CONTEXT_KHR)) {
    return gl_error("The OpenCL context was not created to share with OpenGL");
  }
  return GlRouteRef(std::make_shared<SharingRoute>(gl));
}

Result<ContextRef> create_sharing_context(const GlContextRef& gl,
                                          const std::vector<cl::Device>& devices) {
  Error last_error = gl_error("No OpenCL device has cl_khr_gl_sharing");
  for (const cl::Device& device : devices) {
    const auto created = in_gl(gl, [&]() -> Result<cl::Context> {
      TRY(check_sharing_support(gl, device));
      constexpr auto as_property = [](guintptr handle) {
        return static_cast<cl_context_properties>(handle);
      };
      const std::array<cl_context_properties, 7> properties{
          CL_CONTEXT_PLATFORM,
          reinterpret_cast<cl_context_properties>(get_platform(device)),
          CL_GL_CONTEXT_KHR,
          as_property(gst_gl_context_get_gl_context(gl.get())),
          is_egl(gl) ? CL_EGL_DISPLAY_KHR : CL_GLX_DISPLAY_KHR,
          as_property(get_current_display(gl)),
          0};
      return create_object<cl::Context>("share with OpenGL", device, properties.data(), nullptr,
                                        nullptr);
    });
    if (!created) {
      last_error = created.error();
      continue;
    }
    // The GL context must outlive the OpenCL one.
    return Context::create(
        {new Runtime(*created, device), [gl](Runtime* runtime) { delete runtime; }});
  }
  return last_error;
}

}  // namespace gstcl
