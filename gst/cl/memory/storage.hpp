// Bytes that are on the device, on the host or on both, and the order of access to them.
#pragma once

#include <memory>
#include <mutex>

#include "gst/cl/device/context.hpp"
#include "gst/cl/memory/stats.hpp"
#include "gst/support/error_reporter.hpp"

namespace gstcl {

enum class Access { kRead, kModify, kOverwrite };

// All functions are thread safe.
class Storage : Immovable {
 public:
  struct DeviceView {
    cl_mem memory;
    // Whether the bytes had to be copied to the device.
    bool was_uploaded;
  };

  static Result<std::shared_ptr<Storage>> create(const ContextRef& context, size_t size);
  explicit Storage(ContextRef context);
  ~Storage();

  GstCLContext* get_context() const { return context_.get(); }
  size_t get_size() const { return size_; }

  // Makes the bytes ready for the next commands on the compute queue.
  Result<DeviceView> begin_device_access(Access access);
  // A later download is counted in the stats of `writer`.
  void end_device_access(Access access, const Fence& done, std::shared_ptr<Stats> writer = {});

  // Does nothing if the host is up to date or about to be. `reason` is for the log.
  Status start_download(const char* reason);
  // Call end_host_access() after each successful call.
  Result<guint8*> begin_host_access(Access access);
  void end_host_access(Access access);

 private:
  Status allocate(size_t size);
  Status allocate_device_buffer(cl_mem_flags flags);
  Status pin_host_memory();
  Status unmap_for_device();
  Result<std::vector<cl::Event>> get_kernel_dependencies(const Queue& queue);
  Status download(const char* reason);

  const ContextRef context_;
  size_t size_ = 0;

  std::mutex mutex_;
  // The device's, except that kMapped becomes kSeparate if both sides need the bytes at once.
  HostMemory mode_;
  cl::Buffer device_;
  // With kSeparate, stays mapped to provide `host_`.
  cl::Buffer pinned_;
  guint8* host_ = nullptr;
  int host_access_count_ = 0;
  bool host_is_current_ = true;
  bool device_is_current_ = true;
  Fence kernels_done_;
  cl::Event upload_done_;
  cl::Event download_done_;
  std::shared_ptr<Stats> writer_;
};

// Null unless `memory` is OpenCL memory.
std::shared_ptr<Storage> get_storage(GstMemory* memory);

// As the public constructors, and failures go to `error_reporter`.
Ref<GstAllocator> make_allocator(const ContextRef& context,
                                 std::shared_ptr<ErrorReporter> error_reporter);
Ref<GstBufferPool> make_pool(const ContextRef& context,
                             std::shared_ptr<ErrorReporter> error_reporter);

// Why an allocation or a map of OpenCL memory has just failed on this thread, which GStreamer's
// functions for those cannot report.
Error take_memory_error(Action action);

}  // namespace gstcl
