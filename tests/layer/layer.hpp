// A layer of the OpenCL loader that counts the calls to the driver, fails or blocks them on
// request, and emulates the limits of other devices.
#pragma once

#include <CL/cl.h>

#include <atomic>
#include <functional>
#include <set>
#include <string>

namespace gstcl::test {

// Values of CL_DEVICE_VENDOR_ID.
inline constexpr cl_uint kAmdVendorId = 0x1002;
inline constexpr cl_uint kArmVendorId = 0x13b5;
inline constexpr cl_uint kIntelVendorId = 0x8086;
inline constexpr cl_uint kNvidiaVendorId = 0x10de;

// How a device imports dma-bufs. The layer maps the descriptor instead.
enum class DmaBufExtension { kNone, kKhronos, kArm };

// Zero or null keeps the value of the real device. Launches that exceed a limit fail.
struct EmulatedDevice {
  // Also makes the device a GPU.
  cl_uint gpu_vendor_id = 0;
  bool has_unified_memory = false;
  const char* platform_name = nullptr;
  const char* language_version = nullptr;
  size_t max_group_size = 0;
  // CL_KERNEL_WORK_GROUP_SIZE, which a kernel's register count can lower.
  size_t max_kernel_group_size = 0;
  cl_ulong local_memory_size = 0;
  cl_ulong max_allocation_size = 0;
  DmaBufExtension dma_buf_extension = DmaBufExtension::kNone;
  // Whether clCreateBuffer() fails for these flags and this host pointer.
  std::function<bool(cl_mem_flags, const void*)> rejects_buffer;
};

enum class KernelSet { kNone, kTuned, kAll };
enum class BlockedCall { kNone, kBuild, kTableUpload };

struct Layer {
  // Call before anything has used OpenCL in this process.
  static Layer& install();

  // Fails the call that follows `call_count` more fallible calls.
  void fail_call_after(int call_count);
  // Drops the transfer or launch that follows `command_count` more. All later events have an error
  // status.
  void fail_command_after(int command_count);
  // Cancels both. Returns the name of the error that was injected, if any.
  std::string reset_failure();

  // Blocks every thread that makes such a call, until the next set_blocked_call(). Aborts the
  // process if a thread stays blocked for a minute, as it does when the test itself waits for it.
  void set_blocked_call(BlockedCall call);

  std::set<std::string> get_launched_kernels();
  // The build options of the kernel that was launched last. Its element must still be running.
  std::string get_last_launch_options();

  // The references that are held to contexts, queues, memory, programs, kernels and events.
  std::atomic<long> references = 0;
  std::atomic<size_t> device_bytes = 0;
  // Without the launches that are part of a build.
  std::atomic<long> launches = 0;
  std::atomic<long> allocation_count = 0;
  std::atomic<long> transfer_count = 0;
  std::atomic<long> map_count = 0;
  // Attempts to import a dma-buf, and how many imported ones were acquired and released.
  std::atomic<long> import_count = 0;
  std::atomic<long> acquire_count = 0;
  std::atomic<long> release_count = 0;
  std::atomic<long> source_program_count = 0;
  std::atomic<long> status_query_count = 0;
  std::atomic<long> blocking_wait_count = 0;
  std::atomic<long> blocked_thread_count = 0;

  // Assign only while no element is running.
  EmulatedDevice device;
  std::atomic<KernelSet> failing_builds = KernelSet::kNone;
  std::atomic<KernelSet> failing_launches = KernelSet::kNone;
  // For a driver that is not thread safe.
  std::atomic<bool> serializes_calls = false;
  // Events have the status CL_RUNNING while this is set.
  std::atomic<bool> is_busy = false;
};

}  // namespace gstcl::test
