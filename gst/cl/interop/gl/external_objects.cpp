#include "gst/cl/interop/gl/external_objects.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "gst/cl/device/device_selection.hpp"

namespace gstcl {
namespace {

// From GL_EXT_memory_object_fd and GL_EXT_semaphore.
constexpr GLenum kTextureTiling = 0x9580;
constexpr GLenum kDedicatedMemory = 0x9581;
constexpr GLint kOptimalTiling = 0x9584;
constexpr GLint kLinearTiling = 0x9585;
constexpr GLenum kOpaqueFd = 0x9586;
constexpr GLenum kGeneralLayout = 0x958d;
constexpr std::array<GLenum, GST_VIDEO_MAX_PLANES> kGeneralLayouts{kGeneralLayout, kGeneralLayout,
                                                                   kGeneralLayout, kGeneralLayout};

template <class Function>
Status load_cl_function(const Runtime& runtime, const char* name, Function& function) {
  function = find_extension_function<Function>(runtime.device, name);
  if (!function) return gl_error(format_string("OpenCL lacks %s", name));
  return {};
}

// NVIDIA's OpenCL never closes an image's descriptor if a semaphore has had the same number, which
// leaks the image. The kernel assigns the lowest free number, so semaphores use high ones.
int move_to_high_descriptor(int fd) {
  constexpr int kHighDescriptor = 1000;
  const int moved = fcntl(fd, F_DUPFD_CLOEXEC, kHighDescriptor);
  if (moved < 0) return fd;
  close(fd);
  return moved;
}

Status load_memory_functions(ExternalDrivers& drivers) {
  const GlContextRef& gl = drivers.gl;
  TRY(load_gl_function(gl, "glCreateMemoryObjectsEXT", drivers.create_memory_objects));
  TRY(load_gl_function(gl, "glDeleteMemoryObjectsEXT", drivers.delete_memory_objects));
  TRY(load_gl_function(gl, "glMemoryObjectParameterivEXT", drivers.set_memory_parameter));
  TRY(load_gl_function(gl, "glImportMemoryFdEXT", drivers.import_memory));
  TRY(load_gl_function(gl, "glTexStorageMem2DEXT", drivers.store_texture_in));
  if (drivers.vulkan->is_software()) return {};
  drivers.create_image =
      find_loader_function<decltype(drivers.create_image)>("clCreateImageWithProperties");
  if (!drivers.create_image)
    return gl_error("The OpenCL ICD loader lacks clCreateImageWithProperties");
  TRY(load_cl_function(*drivers.runtime, "clEnqueueAcquireExternalMemObjectsKHR", drivers.acquire));
  return load_cl_function(*drivers.runtime, "clEnqueueReleaseExternalMemObjectsKHR",
                          drivers.release);
}

Status load_semaphore_functions(ExternalDrivers& drivers) {
  const GlContextRef& gl = drivers.gl;
  const Runtime& runtime = *drivers.runtime;
  TRY(load_gl_function(gl, "glGenSemaphoresEXT", drivers.create_gl_semaphores));
  TRY(load_gl_function(gl, "glDeleteSemaphoresEXT", drivers.delete_gl_semaphores));
  TRY(load_gl_function(gl, "glImportSemaphoreFdEXT", drivers.import_gl_semaphore));
  TRY(load_gl_function(gl, "glSignalSemaphoreEXT", drivers.signal_in_gl));
  TRY(load_gl_function(gl, "glWaitSemaphoreEXT", drivers.wait_in_gl));
  TRY(load_cl_function(runtime, "clCreateSemaphoreWithPropertiesKHR", drivers.create_cl_semaphore));
  TRY(load_cl_function(runtime, "clReleaseSemaphoreKHR", drivers.release_cl_semaphore));
  TRY(load_cl_function(runtime, "clEnqueueSignalSemaphoresKHR", drivers.signal_in_cl));
  return load_cl_function(runtime, "clEnqueueWaitSemaphoresKHR", drivers.wait_in_cl);
}

}  // namespace

Result<ExternalDriversRef> ExternalDrivers::load(const GlContextRef& gl,
                                                 const std::shared_ptr<Runtime>& runtime) {
  const auto uuid = get_device_uuid(gl);
  if (!uuid || !gst_gl_context_check_feature(gl.get(), "GL_EXT_memory_object_fd")) {
    return gl_error("OpenGL lacks GL_EXT_memory_object_fd");
  }
  const cl::Device& device = runtime->device;
  const bool can_import =
      has_extension(device, "cl_khr_external_memory_opaque_fd") && get_device_uuid(device) == uuid;
  const Error device_mismatch =
      gl_error("OpenCL is on another device than OpenGL, or cannot import memory");
  // Starting Vulkan takes a tenth of a second, so reject other devices before that.
  if (!can_import && !runtime->profile.is_cpu) return device_mismatch;
  auto drivers = std::make_shared<ExternalDrivers>(
      ExternalDrivers{gl, runtime, TRY(VulkanDevice::get_or_open(*uuid))});
  if (drivers->vulkan->is_software() ? !runtime->profile.is_cpu : !can_import)
    return device_mismatch;
  TRY(in_gl(gl, [&]() -> Status {
    drivers->has_semaphores = drivers->vulkan->exports_semaphores() &&
                              gst_gl_context_check_feature(gl.get(), "GL_EXT_semaphore_fd") &&
                              has_extension(device, "cl_khr_external_semaphore_opaque_fd") &&
                              load_semaphore_functions(*drivers);
    return load_memory_functions(*drivers);
  }));
  return ExternalDriversRef(drivers);
}

GQuark ExternalTexture::quark() {
  static const GQuark quark = g_quark_from_static_string("GstCLExternalTexture");
  return quark;
}

ExternalTexture::~ExternalTexture() {
  memory = cl::Memory();
  in_gl(drivers_->gl, [&] {
    // llvmpipe unmaps imported memory at once, even while it is still drawing into it.
    drivers_->gl->gl_vtable->Finish();
    drivers_->gl->gl_vtable->DeleteTextures(1, &id);
    drivers_->delete_memory_objects(1, &gl_memory_);
  });
}

Status ExternalTexture::allocate(TexelFormat format, int width, int height) {
  runtime = drivers_->runtime;
  TRY(image_.allocate(format, width, height));
  TRY(import_into_gl(format, width, height));
  return import_into_opencl(format, width, height);
}

Status ExternalTexture::import_into_gl(TexelFormat format, int width, int height) {
  const GstGLFuncs& gl_functions = *drivers_->gl->gl_vtable;
  const int fd = TRY(image_.export_fd());
  const GLint is_dedicated = image_.is_dedicated;
  gl_functions.GetError();
  drivers_->create_memory_objects(1, &gl_memory_);
  drivers_->set_memory_parameter(gl_memory_, kDedicatedMemory, &is_dedicated);
  drivers_->import_memory(gl_memory_, image_.size, kOpaqueFd, fd);
  gl_functions.GenTextures(1, &id);
  gl_functions.BindTexture(GL_TEXTURE_2D, id);
  gl_functions.TexParameteri(GL_TEXTURE_2D, kTextureTiling,
                             image_.mapping ? kLinearTiling : kOptimalTiling);
  drivers_->store_texture_in(GL_TEXTURE_2D, 1, format.sized, width, height, gl_memory_, 0);
  // As on GStreamer's own textures, which its elements rely on.
  gl_functions.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
  gl_functions.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_LINEAR);
  gl_functions.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  gl_functions.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  gl_functions.BindTexture(GL_TEXTURE_2D, 0);
  return check_gl(drivers_->gl, "import memory");
}

Status ExternalTexture::import_into_opencl(TexelFormat format, int width, int height) {
  if (image_.mapping) {
    row_pitch = static_cast<int>(image_.row_pitch);
    memory = TRY(create_object<cl::Buffer>("use a texture in place", runtime->context,
                                           CL_MEM_USE_HOST_PTR, image_.size, image_.mapping));
    return {};
  }
  const int fd = TRY(image_.export_fd());
  const std::array<cl_properties, 3> properties{CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR,
                                                static_cast<cl_properties>(fd), 0};
  constexpr std::array<cl_channel_order, 3> kOrders{CL_R, CL_RG, CL_RGBA};
  const cl::ImageFormat texel(kOrders.at(format.channels / 2),
                              format.channel_bytes == 1 ? CL_UNORM_INT8 : CL_UNORM_INT16);
  const cl_image_desc descriptor{CL_MEM_OBJECT_IMAGE2D, static_cast<size_t>(width),
                                 static_cast<size_t>(height)};
  cl_int code = CL_SUCCESS;
  memory =
      cl::Memory(drivers_->create_image(runtime->context(), properties.data(), CL_MEM_READ_WRITE,
                                        &texel, &descriptor, nullptr, &code),
                 false);
  if (code != CL_SUCCESS) close(fd);
  return check_opencl(code, "import a texture");
}

ExternalSemaphore::~ExternalSemaphore() {
  if (in_cl_) drivers_->release_cl_semaphore(in_cl_);
  in_gl(drivers_->gl, [&] {
    // A wait on it may still be queued.
    drivers_->gl->gl_vtable->Finish();
    drivers_->delete_gl_semaphores(1, &in_gl_);
  });
}

Status ExternalSemaphore::import() {
  drivers_->gl->gl_vtable->GetError();
  drivers_->create_gl_semaphores(1, &in_gl_);
  drivers_->import_gl_semaphore(in_gl_, kOpaqueFd, TRY(exported_.export_fd()));
  TRY(check_gl(drivers_->gl, "import a semaphore"));
  const int fd = move_to_high_descriptor(TRY(exported_.export_fd()));
  const std::array<cl_semaphore_properties_khr, 5> properties{
      CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR,
      static_cast<cl_semaphore_properties_khr>(fd), 0};
  cl_int code = CL_SUCCESS;
  in_cl_ = drivers_->create_cl_semaphore(drivers_->runtime->context(), properties.data(), &code);
  if (code != CL_SUCCESS) close(fd);
  return check_opencl(code, "import a semaphore");
}

Status ExternalSemaphore::order_gl_before_opencl(const std::vector<GLuint>& textures,
                                                 Queue& queue) {
  drivers_->signal_in_gl(in_gl_, 0, nullptr, textures.size(), textures.data(),
                         kGeneralLayouts.data());
  drivers_->gl->gl_vtable->Flush();
  return check_opencl(
      drivers_->wait_in_cl(queue.get_handle(), 1, &in_cl_, nullptr, 0, nullptr, nullptr),
      "wait for OpenGL");
}

Status ExternalSemaphore::order_opencl_before_gl(const std::vector<GLuint>& textures,
                                                 Queue& queue) {
  TRY(check_opencl(
      drivers_->signal_in_cl(queue.get_handle(), 1, &in_cl_, nullptr, 0, nullptr, nullptr),
      "signal OpenGL"));
  TRY(queue.flush());
  drivers_->wait_in_gl(in_gl_, 0, nullptr, textures.size(), textures.data(),
                       kGeneralLayouts.data());
  return {};
}

}  // namespace gstcl
