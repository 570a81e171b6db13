// Vulkan images and semaphores, imported into both OpenGL and OpenCL.
#pragma once

#include "gst/cl/interop/gl/shared_access.hpp"
#include "gst/cl/interop/gl/vulkan_device.hpp"

namespace gstcl {

// The three drivers, and their extension functions.
struct ExternalDrivers {
  static Result<std::shared_ptr<const ExternalDrivers>> load(
      const GlContextRef& gl, const std::shared_ptr<Runtime>& runtime);

  GlContextRef gl;
  std::shared_ptr<Runtime> runtime;
  std::shared_ptr<VulkanDevice> vulkan;
  bool has_semaphores = false;

  // GL_EXT_memory_object_fd
  void (*create_memory_objects)(GLsizei, GLuint*) = nullptr;
  void (*delete_memory_objects)(GLsizei, const GLuint*) = nullptr;
  void (*set_memory_parameter)(GLuint, GLenum, const GLint*) = nullptr;
  void (*import_memory)(GLuint, guint64, GLenum, GLint) = nullptr;
  void (*store_texture_in)(GLenum, GLsizei, GLenum, GLsizei, GLsizei, GLuint, guint64) = nullptr;

  // GL_EXT_semaphore_fd
  using GlSemaphoreCall = void (*)(GLuint, GLuint, const GLuint*, GLuint, const GLuint*,
                                   const GLenum*);
  void (*create_gl_semaphores)(GLsizei, GLuint*) = nullptr;
  void (*delete_gl_semaphores)(GLsizei, const GLuint*) = nullptr;
  void (*import_gl_semaphore)(GLuint, GLenum, GLint) = nullptr;
  GlSemaphoreCall signal_in_gl = nullptr;
  GlSemaphoreCall wait_in_gl = nullptr;

  // cl_khr_external_memory; null on a software renderer.
  cl_mem (*create_image)(cl_context, const cl_properties*, cl_mem_flags, const cl_image_format*,
                         const cl_image_desc*, void*, cl_int*) = nullptr;
  decltype(&clEnqueueAcquireExternalMemObjectsKHR) acquire = nullptr;
  decltype(&clEnqueueReleaseExternalMemObjectsKHR) release = nullptr;

  // cl_khr_external_semaphore
  decltype(&clCreateSemaphoreWithPropertiesKHR) create_cl_semaphore = nullptr;
  decltype(&clReleaseSemaphoreKHR) release_cl_semaphore = nullptr;
  decltype(&clEnqueueSignalSemaphoresKHR) signal_in_cl = nullptr;
  decltype(&clEnqueueWaitSemaphoresKHR) wait_in_cl = nullptr;
};

using ExternalDriversRef = std::shared_ptr<const ExternalDrivers>;

class ExternalTexture : public SharedTexture {
 public:
  static GQuark quark();

  explicit ExternalTexture(const ExternalDriversRef& drivers)
      : drivers_(drivers), image_(drivers->vulkan) {}
  ~ExternalTexture() override;

  // Runs with the GL context current.
  Status allocate(TexelFormat format, int width, int height);

 private:
  Status import_into_gl(TexelFormat format, int width, int height);
  Status import_into_opencl(TexelFormat format, int width, int height);

  const ExternalDriversRef drivers_;
  VulkanImage image_;
  GLuint gl_memory_ = 0;
};

// All but the destructor run with the GL context current.
class ExternalSemaphore : Immovable {
 public:
  explicit ExternalSemaphore(const ExternalDriversRef& drivers)
      : drivers_(drivers), exported_(drivers->vulkan) {}
  ~ExternalSemaphore();

  Status import();
  // These make one API's later commands wait for the other's earlier ones, without blocking.
  Status order_gl_before_opencl(const std::vector<GLuint>& textures, Queue& queue);
  Status order_opencl_before_gl(const std::vector<GLuint>& textures, Queue& queue);

 private:
  const ExternalDriversRef drivers_;
  VulkanSemaphore exported_;
  GLuint in_gl_ = 0;
  cl_semaphore_khr in_cl_ = nullptr;
};

}  // namespace gstcl
