#include "gst/cl/device/device_profile.hpp"

#include <gst/gst.h>

#include <charconv>

#include "gst/cl/device/device_selection.hpp"

namespace gstcl {
namespace {

// PCI vendor IDs.
constexpr cl_uint kAmd = 0x1002;
constexpr cl_uint kIntel = 0x8086;
constexpr cl_uint kNvidia = 0x10de;

struct Identity {
  explicit Identity(const cl::Device& device)
      : vendor(device.getInfo<CL_DEVICE_VENDOR_ID>()),
        platform(cl::Platform(get_platform(device)).getInfo<CL_PLATFORM_NAME>()),
        is_cpu((device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0) {}

  bool is_rusticl() const { return platform == "rusticl"; }
  // Arm's, Qualcomm's and every other GPU that has no table of its own.
  bool is_mobile() const {
    return !is_cpu && vendor != kAmd && vendor != kIntel && vendor != kNvidia;
  }

  cl_uint vendor;
  std::string platform;
  bool is_cpu;
};

const Tuning& select_tuning(const Identity& identity) {
  if (const Tuning* forced = find_tuning(g_getenv("GST_CL_SCHEDULE") ?: "")) return *forced;
  if (identity.is_mobile()) return get_mobile_tuning();
  // Mesa's CPU device runs work-items in SIMD lanes as a GPU does, and crashes on the CPU table.
  if (identity.is_cpu) return identity.is_rusticl() ? get_nvidia_tuning() : get_cpu_tuning();
  if (identity.vendor == kAmd) return get_amd_tuning();
  return identity.vendor == kIntel ? get_intel_tuning() : get_nvidia_tuning();
}

HostMemory select_host_memory(const cl::Device& device, const Identity& identity) {
  const std::string_view forced = g_getenv("GST_CL_HOST_MEMORY") ?: "";
  if (forced == "copy" || !has_unified_memory(device)) return HostMemory::kSeparate;
  // Mali, Panfrost and Freedreno accept CL_MEM_USE_HOST_PTR, but copy the bytes and block.
  return forced == "map" || identity.is_mobile() ? HostMemory::kMapped : HostMemory::kShared;
}

// Intel's driver lists the handle type, but not the extension.
DmaBufImport select_dma_buf_import(const cl::Device& device) {
  std::array<cl_external_memory_handle_type_khr, 16> types{};
  clGetDeviceInfo(device(), CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR, sizeof(types),
                  types.data(), nullptr);
  if (std::ranges::contains(types, CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR))
    return DmaBufImport::kKhronos;
  return has_extension(device, "cl_arm_import_memory_dma_buf") ? DmaBufImport::kArm
                                                               : DmaBufImport::kNone;
}

// The first two numbers of a version such as "24.39.31294". A missing number is 0.
std::pair<int, int> parse_driver_version(std::string_view version) {
  std::pair numbers{0, 0};
  const char* separator = std::from_chars(version.begin(), version.end(), numbers.first).ptr;
  if (separator != version.end() && *separator == '.')
    std::from_chars(separator + 1, version.end(), numbers.second);
  return numbers;
}

}  // namespace

GlSharingPolicy get_gl_sharing_policy(cl_uint vendor, std::string_view driver_version) {
  // The driver can crash when a streaming thread exits after the X display has closed.
  if (vendor == kNvidia) return GlSharingPolicy::kOptIn;
  if (vendor != kIntel) return GlSharingPolicy::kRequiresExtension;
  // Earlier versions list the extension but crash in it. Later ones synchronize through Mesa.
  return parse_driver_version(driver_version) < std::pair(24, 39)
             ? GlSharingPolicy::kDisabled
             : GlSharingPolicy::kRequiresMesaFlush;
}

DeviceProfile DeviceProfile::query(const cl::Device& device) {
  const Identity identity(device);
  const std::string version = device.getInfo<CL_DEVICE_VERSION>();
  const auto dimensions = device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>();
  return {
      .device_name = device.getInfo<CL_DEVICE_NAME>(),
      .driver_version = version + ", " + device.getInfo<CL_DRIVER_VERSION>(),
      .is_cpu = identity.is_cpu,
      .max_group_size = device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
      .max_group_dimensions = {dimensions.at(0), dimensions.at(1)},
      .local_memory_size = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
      .max_allocation_size = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
      .host_memory = select_host_memory(device, identity),
      // On Radeons before RDNA2, rusticl emulates `fma`, and no query tells those from later ones.
      .has_fast_fma =
          (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_FMA) != 0 && !identity.is_rusticl(),
      .polls_events = !identity.is_cpu,
      .frames_per_event = identity.is_cpu ? 1 : 16,
      .serializes_submission = !identity.is_cpu && identity.vendor == kNvidia,
      .compiles_at_launch = version.contains("PoCL"),
      .gl_sharing = get_gl_sharing_policy(identity.vendor, device.getInfo<CL_DRIVER_VERSION>()),
      .dma_buf_import = select_dma_buf_import(device),
      .tuning = select_tuning(identity)};
}

Status DeviceProfile::check_allocation(size_t size, const char* purpose) const {
  if (size <= max_allocation_size) return {};
  return Error{GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
               format_string("Memory for %s, %zu bytes, is more than %s can allocate (%zu). Use "
                             "smaller frames or another device.",
                             purpose, size, device_name.c_str(), max_allocation_size)};
}

}  // namespace gstcl
