#include "gst/cl/interop/gl/vulkan_device.hpp"

#include <algorithm>
#include <map>

namespace gstcl {
namespace {

constexpr auto kMemoryFd = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr auto kSemaphoreFd = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;

Status check_vulkan(VkResult code, const char* action) {
  if (code == VK_SUCCESS) return {};
  return gl_error(format_string("Vulkan could not %s: error %d", action, code));
}

VkFormat to_vulkan_format(TexelFormat format) {
  constexpr std::array kFormats{
      std::array{VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8_UNORM, VK_FORMAT_R8G8B8A8_UNORM},
      std::array{VK_FORMAT_R16_UNORM, VK_FORMAT_R16G16_UNORM, VK_FORMAT_R16G16B16A16_UNORM}};
  return kFormats.at(format.channel_bytes - 1).at(format.channels / 2);
}

}  // namespace

Result<std::shared_ptr<VulkanDevice>> VulkanDevice::get_or_open(const Uuid& uuid) {
  static std::mutex mutex;
  // Never closed: each start takes a tenth of a second, and NVIDIA's driver leaks a descriptor.
  static auto& opened = *new std::map<Uuid, Result<std::shared_ptr<VulkanDevice>>>;
  const std::lock_guard lock(mutex);
  if (!opened.contains(uuid)) {
    auto device = std::make_shared<VulkanDevice>();
    const Status status = device->open(uuid);
    opened.emplace(uuid, status.transform([&] { return device; }));
  }
  return opened.at(uuid);
}

VulkanDevice::~VulkanDevice() {
  if (device_) vkDestroyDevice(device_, nullptr);
  if (instance_) vkDestroyInstance(instance_, nullptr);
}

Status VulkanDevice::choose_physical_device(const Uuid& uuid) {
  uint32_t count = 0;
  vkEnumeratePhysicalDevices(instance_, &count, nullptr);
  std::vector<VkPhysicalDevice> devices(count);
  vkEnumeratePhysicalDevices(instance_, &count, devices.data());
  for (VkPhysicalDevice candidate : devices) {
    VkPhysicalDeviceIDProperties identity{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                           &identity};
    vkGetPhysicalDeviceProperties2(candidate, &properties);
    if (std::equal(uuid.begin(), uuid.end(), identity.deviceUUID)) {
      physical_ = candidate;
      is_software_ = properties.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
      return {};
    }
  }
  return gl_error("Vulkan has no driver for the device that OpenGL uses");
}

Status VulkanDevice::open(const Uuid& uuid) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_1};
  const VkInstanceCreateInfo instance{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                      .pApplicationInfo = &application};
  TRY(check_vulkan(vkCreateInstance(&instance, nullptr, &instance_), "start"));
  TRY(choose_physical_device(uuid));

  const VkPhysicalDeviceExternalSemaphoreInfo request{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO, nullptr, kSemaphoreFd};
  VkExternalSemaphoreProperties semaphores{VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
  vkGetPhysicalDeviceExternalSemaphoreProperties(physical_, &request, &semaphores);
  std::vector extensions{VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME};
  const bool has_semaphores =
      semaphores.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT;
  if (has_semaphores) extensions.push_back(VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME);

  // Never used, but a device must have a queue.
  const float priority = 0;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
  TRY(check_vulkan(vkCreateDevice(physical_, &device, nullptr, &device_), "open the device"));
  get_memory_fd_ =
      reinterpret_cast<PFN_vkGetMemoryFdKHR>(vkGetDeviceProcAddr(device_, "vkGetMemoryFdKHR"));
  if (has_semaphores) {
    get_semaphore_fd_ = reinterpret_cast<PFN_vkGetSemaphoreFdKHR>(
        vkGetDeviceProcAddr(device_, "vkGetSemaphoreFdKHR"));
  }
  return {};
}

VulkanImage::~VulkanImage() {
  vkDestroyImage(device_->device_, image_, nullptr);
  vkFreeMemory(device_->device_, memory_, nullptr);
}

Status VulkanImage::allocate(TexelFormat format, int width, int height) {
  const bool is_linear = device_->is_software();
  const VkExternalMemoryImageCreateInfo external{
      VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO, nullptr, kMemoryFd};
  // GL lays a texture out for every use, so the image must request the same usage.
  const VkImageCreateInfo image{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .pNext = &external,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = to_vulkan_format(format),
      .extent = {static_cast<uint32_t>(width), static_cast<uint32_t>(height), 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .tiling = is_linear ? VK_IMAGE_TILING_LINEAR : VK_IMAGE_TILING_OPTIMAL,
      .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
               VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
               VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
  VkDevice device = device_->device_;
  TRY(check_vulkan(vkCreateImage(device, &image, nullptr, &image_), "create an image"));
  TRY(allocate_memory());
  TRY(check_vulkan(vkBindImageMemory(device, image_, memory_, 0), "bind an image"));
  if (!is_linear) return {};
  const VkImageSubresource subresource{VK_IMAGE_ASPECT_COLOR_BIT};
  VkSubresourceLayout layout{};
  vkGetImageSubresourceLayout(device, image_, &subresource, &layout);
  row_pitch = layout.rowPitch;
  return check_vulkan(vkMapMemory(device, memory_, 0, VK_WHOLE_SIZE, 0, &mapping), "map an image");
}

Status VulkanImage::allocate_memory() {
  const VkImageMemoryRequirementsInfo2 request{VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2,
                                               nullptr, image_};
  VkMemoryDedicatedRequirements dedication{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
  VkMemoryRequirements2 requirements{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, &dedication};
  vkGetImageMemoryRequirements2(device_->device_, &request, &requirements);
  size = requirements.memoryRequirements.size;
  is_dedicated = dedication.requiresDedicatedAllocation;

  VkPhysicalDeviceMemoryProperties memory_properties;
  vkGetPhysicalDeviceMemoryProperties(device_->physical_, &memory_properties);
  const VkMemoryPropertyFlags required_flags = device_->is_software()
                                                   ? VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
                                                   : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  for (uint32_t type = 0; type < memory_properties.memoryTypeCount; ++type) {
    if (!(requirements.memoryRequirements.memoryTypeBits >> type & 1) ||
        !(memory_properties.memoryTypes[type].propertyFlags & required_flags)) {
      continue;
    }
    const VkMemoryDedicatedAllocateInfo owner{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                              nullptr, image_};
    const VkExportMemoryAllocateInfo exported{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                              is_dedicated ? &owner : nullptr, kMemoryFd};
    const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &exported, size,
                                          type};
    return check_vulkan(vkAllocateMemory(device_->device_, &allocation, nullptr, &memory_),
                        "allocate an image");
  }
  return gl_error("Vulkan has no memory type that suits an image");
}

Result<int> VulkanImage::export_fd() const {
  const VkMemoryGetFdInfoKHR request{VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, memory_,
                                     kMemoryFd};
  int fd = -1;
  TRY(check_vulkan(device_->get_memory_fd_(device_->device_, &request, &fd), "export an image"));
  return fd;
}

VulkanSemaphore::~VulkanSemaphore() { vkDestroySemaphore(device_->device_, semaphore_, nullptr); }

Result<int> VulkanSemaphore::export_fd() {
  if (!semaphore_) {
    const VkExportSemaphoreCreateInfo exported{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO,
                                               nullptr, kSemaphoreFd};
    const VkSemaphoreCreateInfo semaphore{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &exported};
    TRY(check_vulkan(vkCreateSemaphore(device_->device_, &semaphore, nullptr, &semaphore_),
                     "create a semaphore"));
  }
  const VkSemaphoreGetFdInfoKHR request{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr,
                                        semaphore_, kSemaphoreFd};
  int fd = -1;
  TRY(check_vulkan(device_->get_semaphore_fd_(device_->device_, &request, &fd),
                   "export a semaphore"));
  return fd;
}

}  // namespace gstcl
