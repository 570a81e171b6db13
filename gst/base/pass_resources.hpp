// The OpenCL objects that an element's passes use. They outlive a change of settings.
#pragma once

#include <map>

#include "gst/base/pass_list.hpp"
#include "gst/cl/interop/execution_context.hpp"

namespace gstcl {

// The device's copies of PassList::tables. All functions are thread safe.
class TableCache {
 public:
  explicit TableCache(std::shared_ptr<Runtime> runtime) : runtime_(std::move(runtime)) {}

  // Uploads `table` unless that has been done, without delaying any pipeline's queues.
  Result<cl::Buffer> get_buffer(const PassList::Table& table);
  // Frees the copies of tables that no longer exist.
  void remove_unused();

 private:
  struct Entry {
    std::weak_ptr<const void> owner;
    const void* address;
    cl::Buffer buffer;
  };

  const std::shared_ptr<Runtime> runtime_;
  std::mutex mutex_;
  std::vector<Entry> entries_;
};

// Belongs to the streaming thread.
class PassResources {
 public:
  struct Kernel {
    cl::Kernel handle;
    // Identifies the launch whose constant arguments are set.
    guint64 last_launch_id = 0;
  };

  explicit PassResources(const ExecutionContext& execution);

  // Each element has kernels of its own, since setting arguments is not thread safe.
  Result<Kernel*> get_kernel(const ProgramRef& program);
  guint64 create_launch_id() { return ++launch_count_; }

  // Grows the scratch buffers to the sizes in `list`.
  Status reserve_scratch(const PassList& list);
  // Frees those that are over four times as large as `list` needs.
  void trim_scratch(const PassList& list);
  // Enqueues the constants that have changed.
  Status write_constants(const PassList& list);

  cl_mem get_scratch(size_t index) const { return scratch_[index].buffer(); }
  cl_mem get_constants(size_t index) const { return constants_[index].buffer(); }

  const std::shared_ptr<TableCache> tables;

 private:
  struct Scratch {
    cl::Buffer buffer;
    size_t size = 0;
  };
  struct Constants {
    cl::Buffer buffer;
    std::shared_ptr<std::vector<std::byte>> content;
  };

  Result<cl::Buffer> allocate(size_t size) const;

  const ExecutionContext execution_;
  std::map<ProgramRef, Kernel> kernels_;
  guint64 launch_count_ = 0;
  std::vector<Scratch> scratch_;
  std::vector<Constants> constants_;
};

}  // namespace gstcl
