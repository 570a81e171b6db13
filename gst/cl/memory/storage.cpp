#include "gst/cl/memory/storage.hpp"

#include <cstdlib>
#include <cstring>

#include "gst/support/log.hpp"

#define GST_CAT_DEFAULT gstcl::get_transfer_log()

namespace gstcl {
namespace {

// Integrated GPUs use host memory in place only if it is whole pages.
constexpr size_t kPageSize = 4096;

}  // namespace

Result<std::shared_ptr<Storage>> Storage::create(const ContextRef& context, size_t size) {
  auto storage = std::make_shared<Storage>(context);
  TRY(storage->allocate(std::max<size_t>(size, 1)));
  return storage;
}

Storage::Storage(ContextRef context)
    : context_(std::move(context)), mode_(context_->state.get_runtime().profile.host_memory) {}

// The bytes start as zeros, since kernels do not write the padding of rows, and sinks output it.
Status Storage::allocate(size_t size) {
  const Runtime& runtime = context_->state.get_runtime();
  TRY(runtime.profile.check_allocation(size, "a frame"));
  size_ = size;
  if (mode_ == HostMemory::kShared) {
    const size_t rounded_size = GST_ROUND_UP_N(size, kPageSize);
    host_ = static_cast<guint8*>(std::aligned_alloc(kPageSize, rounded_size));
    if (!host_) return make_opencl_error(CL_OUT_OF_HOST_MEMORY, "allocate a frame");
    std::memset(host_, 0, rounded_size);
    device_ = TRY(create_object<cl::Buffer>("allocate a frame", runtime.context,
                                            CL_MEM_USE_HOST_PTR, rounded_size, host_));
    return {};
  }
  host_is_current_ = mode_ == HostMemory::kSeparate;
  return allocate_device_buffer(mode_ == HostMemory::kMapped ? CL_MEM_ALLOC_HOST_PTR
                                                             : CL_MEM_READ_WRITE);
}

Status Storage::allocate_device_buffer(cl_mem_flags flags) {
  // It is filled in words, since the largest frame has more bytes than a driver's int can count.
  const size_t rounded_size = GST_ROUND_UP_N(size_, sizeof(cl_uint));
  const auto buffer = TRY(create_object<cl::Buffer>(
      "allocate a frame", context_->state.get_runtime().context, flags, rounded_size, nullptr));
  Queue& compute = context_->state.get_compute_queue();
  TRY(check_opencl(compute->enqueueFillBuffer(buffer, cl_uint{0}, 0, rounded_size),
                   "allocate a frame"));
  device_ = buffer;
  kernels_done_ = compute.create_fence();
  return {};
}

Status Storage::pin_host_memory() {
  if (host_ || mode_ != HostMemory::kSeparate) return {};
  pinned_ = TRY(create_object<cl::Buffer>("pin host memory", context_->state.get_runtime().context,
                                          CL_MEM_ALLOC_HOST_PTR, size_, nullptr));
  cl_int code = CL_SUCCESS;
  host_ = static_cast<guint8*>(context_->state.get_download_queue()->enqueueMapBuffer(
      pinned_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size_, nullptr, nullptr, &code));
  TRY(check_opencl(code, "pin host memory"));
  if (host_is_current_) std::memset(host_, 0, size_);
  return {};
}

Storage::~Storage() {
  if (!host_) return;
  Context& context = context_->state;
  std::ignore = wait_for_event(context.get_runtime(), upload_done_);
  std::ignore = wait_for_event(context.get_runtime(), download_done_);
  if (mode_ != HostMemory::kShared) {
    context.get_download_queue()->enqueueUnmapMemObject(
        mode_ == HostMemory::kMapped ? device_ : pinned_, host_);
    context.get_download_queue()->flush();
    return;
  }
  const auto free_host = [](cl_mem, void* host) { std::free(host); };
  if (!device_() || device_.setDestructorCallback(free_host, host_) != CL_SUCCESS) {
    context.get_compute_queue()->finish();
    std::free(host_);
  }
}

Result<std::vector<cl::Event>> Storage::get_kernel_dependencies(const Queue& queue) {
  Queue& compute = context_->state.get_compute_queue();
  if (&queue == &compute || kernels_done_.sequence_number == 0) return std::vector<cl::Event>();
  TRY(compute.attach_event(kernels_done_));
  return std::vector{kernels_done_.event};
}

// A kernel must not use a buffer that is mapped for writing. Decoders push frames that they keep
// mapped, so such a buffer becomes the pinned side of two.
Status Storage::unmap_for_device() {
  if (mode_ != HostMemory::kMapped || !host_) return {};
  if (host_access_count_ > 0) {
    const cl::Buffer mapped = device_;
    TRY(allocate_device_buffer(CL_MEM_READ_WRITE));
    pinned_ = mapped;
    mode_ = HostMemory::kSeparate;
    device_is_current_ = false;
    return {};
  }
  TRY(check_opencl(context_->state.get_compute_queue()->enqueueUnmapMemObject(device_, host_),
                   "unmap a frame"));
  host_ = nullptr;
  host_is_current_ = false;
  device_is_current_ = true;
  return {};
}

// With HostMemory::kShared, a transfer has the same address at both ends. OpenCL defines that as
// synchronization, and drivers copy nothing.
Result<Storage::DeviceView> Storage::begin_device_access(Access access) {
  const std::lock_guard lock(mutex_);
  Context& context = context_->state;
  TRY(unmap_for_device());
  const bool needs_upload = !device_is_current_ && access != Access::kOverwrite;
  if (needs_upload) {
    Queue& queue = context.get_upload_queue();
    const auto dependencies = TRY(get_kernel_dependencies(queue));
    TRY(check_opencl(
        queue->enqueueWriteBuffer(device_, CL_FALSE, 0, size_, host_, &dependencies, &upload_done_),
        "upload a frame"));
    TRY(queue.flush());
    device_is_current_ = true;
  }
  TRY(context.get_compute_queue().add_dependency(upload_done_));
  if (access != Access::kRead) TRY(context.get_compute_queue().add_dependency(download_done_));
  const bool was_uploaded = needs_upload && mode_ == HostMemory::kSeparate;
  if (was_uploaded) GST_DEBUG("uploading %zu pinned bytes: the CPU wrote them", size_);
  return DeviceView{device_(), was_uploaded};
}

void Storage::end_device_access(Access access, const Fence& done, std::shared_ptr<Stats> writer) {
  const std::lock_guard lock(mutex_);
  // Readers on two threads can report out of order.
  if (done.sequence_number > kernels_done_.sequence_number) kernels_done_ = done;
  if (access == Access::kRead) return;
  device_is_current_ = true;
  host_is_current_ = false;
  writer_ = std::move(writer);
}

Status Storage::download(const char* reason) {
  if (host_is_current_) return {};
  TRY(pin_host_memory());
  Queue& queue = context_->state.get_download_queue();
  const auto dependencies = TRY(get_kernel_dependencies(queue));
  cl_int code = CL_SUCCESS;
  if (mode_ == HostMemory::kMapped) {
    host_ = static_cast<guint8*>(queue->enqueueMapBuffer(
        device_, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, 0, size_, nullptr, &download_done_, &code));
  } else {
    code = queue->enqueueReadBuffer(device_, CL_FALSE, 0, size_, host_, &dependencies,
                                    &download_done_);
  }
  TRY(check_opencl(code, "download a frame"));
  host_is_current_ = true;
  if (mode_ == HostMemory::kSeparate) {
    GST_DEBUG("downloading %zu bytes: %s", size_, reason);
    if (writer_) ++writer_->downloads;
  }
  return queue.flush();
}

Status Storage::start_download(const char* reason) {
  const std::lock_guard lock(mutex_);
  return download(reason);
}

Result<guint8*> Storage::begin_host_access(Access access) {
  std::unique_lock lock(mutex_);
  Context& context = context_->state;
  if (access != Access::kOverwrite || mode_ == HostMemory::kMapped)
    TRY(download("the CPU maps them"));
  TRY(pin_host_memory());
  std::vector<cl::Event> pending{download_done_};
  if (access != Access::kRead) {
    pending.push_back(upload_done_);
    if (mode_ == HostMemory::kShared && kernels_done_.sequence_number != 0) {
      TRY(context.get_compute_queue().attach_event(kernels_done_));
      pending.push_back(kernels_done_.event);
    }
    host_is_current_ = true;
    device_is_current_ = false;
  }
  ++host_access_count_;
  guint8* const bytes = host_;
  // Other branches may use the device's copy meanwhile.
  lock.unlock();
  for (const cl::Event& event : pending) {
    if (const Status waited = wait_for_event(context.get_runtime(), event); !waited) {
      end_host_access(Access::kRead);
      return waited.error();
    }
  }
  return bytes;
}

// A decoder's frame may have been uploaded since it was mapped.
void Storage::end_host_access(Access access) {
  const std::lock_guard lock(mutex_);
  --host_access_count_;
  if (access != Access::kRead && host_is_current_) device_is_current_ = false;
}

}  // namespace gstcl
