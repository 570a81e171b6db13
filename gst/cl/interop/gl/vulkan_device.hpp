// Vulkan, used only to allocate objects that both OpenGL and OpenCL can import.
#pragma once

#include <vulkan/vulkan.h>

#include "gst/cl/interop/gl/textures.hpp"

namespace gstcl {

class VulkanDevice : Immovable {
 public:
  // One for each GPU, kept until the process ends.
  static Result<std::shared_ptr<VulkanDevice>> get_or_open(const Uuid& uuid);
  ~VulkanDevice();

  // A software renderer, whose memory the CPU can use directly.
  bool is_software() const { return is_software_; }
  bool exports_semaphores() const { return get_semaphore_fd_ != nullptr; }

 private:
  friend class VulkanImage;
  friend class VulkanSemaphore;

  Status open(const Uuid& uuid);
  Status choose_physical_device(const Uuid& uuid);

  VkInstance instance_ = VK_NULL_HANDLE;
  VkPhysicalDevice physical_ = VK_NULL_HANDLE;
  VkDevice device_ = VK_NULL_HANDLE;
  bool is_software_ = false;
  PFN_vkGetMemoryFdKHR get_memory_fd_ = nullptr;
  PFN_vkGetSemaphoreFdKHR get_semaphore_fd_ = nullptr;
};

// Linear and mapped on a software renderer, and otherwise in the GPU's own tiling.
class VulkanImage : Immovable {
 public:
  explicit VulkanImage(std::shared_ptr<VulkanDevice> device) : device_(std::move(device)) {}
  ~VulkanImage();

  Status allocate(TexelFormat format, int width, int height);
  // Each importer takes ownership of a separate descriptor.
  Result<int> export_fd() const;

  size_t size = 0;
  bool is_dedicated = false;
  void* mapping = nullptr;
  size_t row_pitch = 0;

 private:
  Status allocate_memory();

  const std::shared_ptr<VulkanDevice> device_;
  VkImage image_ = VK_NULL_HANDLE;
  VkDeviceMemory memory_ = VK_NULL_HANDLE;
};

class VulkanSemaphore : Immovable {
 public:
  explicit VulkanSemaphore(std::shared_ptr<VulkanDevice> device) : device_(std::move(device)) {}
  ~VulkanSemaphore();

  // Creates the semaphore on first use.
  Result<int> export_fd();

 private:
  const std::shared_ptr<VulkanDevice> device_;
  VkSemaphore semaphore_ = VK_NULL_HANDLE;
};

}  // namespace gstcl
