#include "gst/cl/interop/dmabuf/dmabuf_access.hpp"

#include <fcntl.h>
#include <gst/allocators/allocators.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "gst/cl/device/device_selection.hpp"
#include "gst/support/log.hpp"

#define GST_CAT_DEFAULT gstcl::get_transfer_log()

namespace gstcl {
namespace {

constexpr int kProducerTimeoutMilliseconds = 2000;

// Stays on a GstMemory. A null buffer records that the import has failed.
using Imports = std::map<std::shared_ptr<Runtime>, cl::Buffer>;

// An allocator that maps in its own way, such as VA's, can have a tiled layout that no caps show.
bool is_plain_dmabuf(GstMemory* memory) {
  if (!memory || !gst_is_dmabuf_memory(memory)) return false;
  static const GstMemoryMapFunction plain_map = Ref(gst_dmabuf_allocator_new())->mem_map;
  static const GstMemoryMapFullFunction plain_map_full =
      Ref(gst_dmabuf_allocator_new())->mem_map_full;
  return memory->allocator->mem_map == plain_map &&
         memory->allocator->mem_map_full == plain_map_full;
}

// A dma-buf becomes readable when the device that writes it has finished.
Status wait_for_producer(int fd) {
  pollfd request{fd, POLLIN};
  if (TEMP_FAILURE_RETRY(poll(&request, 1, kProducerTimeoutMilliseconds)) != 0) return {};
  return Error{
      GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
      format_string("The device that writes an input dma-buf has not finished within %d ms.",
                    kProducerTimeoutMilliseconds)};
}

}  // namespace

DmaBufAccess::DmaBufAccess(ExecutionContext execution) : execution_(std::move(execution)) {
  const Runtime& runtime = execution_.get_runtime();
  if (runtime.profile.dma_buf_import != DmaBufImport::kKhronos) return;
  acquire_ = find_extension_function<decltype(acquire_)>(runtime.device,
                                                         "clEnqueueAcquireExternalMemObjectsKHR");
  release_ = find_extension_function<decltype(release_)>(runtime.device,
                                                         "clEnqueueReleaseExternalMemObjectsKHR");
}

Result<cl::Buffer> DmaBufAccess::import_memory(GstMemory* memory) const {
  const Runtime& runtime = execution_.get_runtime();
  int fd = gst_dmabuf_memory_get_fd(memory);
  cl_int code = CL_INVALID_OPERATION;
  cl_mem handle = nullptr;
  if (runtime.profile.dma_buf_import == DmaBufImport::kArm) {
    constexpr std::array<cl_import_properties_arm, 3> kProperties{CL_IMPORT_TYPE_ARM,
                                                                  CL_IMPORT_TYPE_DMA_BUF_ARM, 0};
    if (const auto import = find_extension_function<decltype(&clImportMemoryARM)>(
            runtime.device, "clImportMemoryARM"))
      handle = import(runtime.context(), CL_MEM_READ_ONLY, kProperties.data(), &fd, memory->maxsize,
                      &code);
  } else {
    using CreateBuffer =
        cl_mem (*)(cl_context, const cl_properties*, cl_mem_flags, size_t, void*, cl_int*);
    const auto create_buffer = find_loader_function<CreateBuffer>("clCreateBufferWithProperties");
    // A successful import takes the descriptor.
    fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    const std::array<cl_properties, 3> properties{CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR,
                                                  static_cast<cl_properties>(fd), 0};
    if (create_buffer && acquire_ && release_ && fd >= 0)
      handle = create_buffer(runtime.context(), properties.data(), CL_MEM_READ_ONLY,
                             memory->maxsize, nullptr, &code);
    if (!handle && fd >= 0) close(fd);
  }
  TRY(check_opencl(code, "import a dma-buf"));
  return cl::Buffer(handle);
}

cl_mem DmaBufAccess::find_or_import(GstMemory* memory) const {
  // The elements after a tee get the same memory on several threads.
  static std::mutex mutex;
  static const GQuark quark = g_quark_from_static_string("GstCLDmaBufImports");
  const std::lock_guard lock(mutex);
  GstMiniObject* whole = GST_MINI_OBJECT(memory->parent ?: memory);
  auto* imports = static_cast<Imports*>(gst_mini_object_get_qdata(whole, quark));
  if (!imports) {
    imports = new Imports;
    gst_mini_object_set_qdata(whole, quark, imports,
                              [](gpointer owned) { delete static_cast<Imports*>(owned); });
  }
  const auto [entry, is_new] = imports->try_emplace(execution_.context->state.get_shared_runtime());
  if (is_new) {
    const Result<cl::Buffer> imported = import_memory(memory);
    if (!imported)
      GST_INFO_OBJECT(execution_.element, "mapping instead: %s", imported.error().message.c_str());
    entry->second = imported.value_or(cl::Buffer());
  }
  return entry->second();
}

bool DmaBufAccess::import_planes(GstBuffer* buffer, const Frame& frame) {
  if (execution_.get_runtime().profile.dma_buf_import == DmaBufImport::kNone) return false;
  imported_ = frame;
  memories_.clear();
  descriptors_.clear();
  for (FramePlane& plane : get_planes(imported_)) {
    GstMemory* memory = find_plane_memory(buffer, plane);
    plane.memory = is_plain_dmabuf(memory) && is_aligned(plane) ? find_or_import(memory) : nullptr;
    if (!plane.memory) return false;
    if (std::ranges::contains(memories_, plane.memory)) continue;
    memories_.push_back(plane.memory);
    descriptors_.push_back(gst_dmabuf_memory_get_fd(memory));
  }
  return true;
}

Status DmaBufAccess::transfer_ownership(clEnqueueAcquireExternalMemObjectsKHR_fn call,
                                        const char* action) const {
  if (!call) return {};
  return check_opencl(call(execution_.get_compute_queue().get_handle(), memories_.size(),
                           memories_.data(), 0, nullptr, nullptr),
                      action);
}

Status DmaBufAccess::begin(GstBuffer* buffer, Frame& frame) {
  for (const int fd : descriptors_) TRY(wait_for_producer(fd));
  TRY(transfer_ownership(acquire_, "acquire a dma-buf"));
  acquired_buffer_ = share(buffer);
  frame = imported_;
  return {};
}

Status DmaBufAccess::end(const Fence& /*kernels_done*/) {
  if (!acquired_buffer_) return {};
  const Status status = transfer_ownership(release_, "release a dma-buf");
  return execution_.release_after_queue(std::move(acquired_buffer_), status);
}

}  // namespace gstcl
