// All that the rest of the code knows about a device: its limits, its driver's quirks and its
// tuning table. No other code tests a vendor or the type of a device.
#pragma once

#include <array>
#include <string>

#include "gst/cl/device/tuning.hpp"
#include "gst/support/opencl.hpp"

namespace gstcl {

// How the CPU reaches the bytes of a frame.
enum class HostMemory {
  // The device has its own memory, so frames are transferred.
  kSeparate,
  // The device uses any host allocation in place (CL_MEM_USE_HOST_PTR).
  kShared,
  // The device shares only what its driver allocates (CL_MEM_ALLOC_HOST_PTR), which the CPU maps.
  kMapped,
};

// When a driver's cl_khr_gl_sharing is safe to call.
enum class GlSharingPolicy : int {
  kDisabled,
  // Only if GST_CL_GL_ROUTE selects the route, whether or not the device lists the extension.
  kOptIn,
  // If the device lists the extension. Otherwise its functions can be null pointers.
  kRequiresExtension,
  // As kRequiresExtension; on EGL, eglGLInteropFlushObjectsMESA must also exist.
  kRequiresMesaFlush,
};

// The extension that imports a dma-buf.
enum class DmaBufImport { kNone, kKhronos, kArm };

// The parameters are CL_DEVICE_VENDOR_ID and CL_DRIVER_VERSION.
GlSharingPolicy get_gl_sharing_policy(cl_uint vendor, std::string_view driver_version);

struct DeviceProfile {
  static DeviceProfile query(const cl::Device& device);

  // Fails if `size` bytes exceed `max_allocation_size`. `purpose` completes "Memory for ...".
  Status check_allocation(size_t size, const char* purpose) const;

  std::string device_name;
  // Identifies the compiler, for the program cache.
  std::string driver_version;
  bool is_cpu = false;

  // The defaults are the minimums of OpenCL 1.2.
  size_t max_group_size = 1;
  std::array<size_t, 2> max_group_dimensions{1, 1};
  size_t local_memory_size = 32 << 10;
  size_t max_allocation_size = 128 << 20;

  HostMemory host_memory = HostMemory::kSeparate;
  // False where `fma` can be a software routine.
  bool has_fast_fma = false;
  // Whether clWaitForEvents can spin a core, so that events are polled with sleeps instead.
  bool polls_events = true;
  // An event costs a GPU as much as a small kernel, so only one frame in this many gets one.
  int frames_per_event = 16;
  // Whether threads enqueue through a SubmissionSerializer.
  bool serializes_submission = false;
  // PoCL generates machine code at a kernel's first launch. It blocks every launch in the process
  // meanwhile, and its LLVM ends the process if it cannot write a file.
  bool compiles_at_launch = false;
  GlSharingPolicy gl_sharing = GlSharingPolicy::kDisabled;
  DmaBufImport dma_buf_import = DmaBufImport::kNone;

  Tuning tuning;
};

}  // namespace gstcl
