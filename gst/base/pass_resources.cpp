#include "gst/base/pass_resources.hpp"

#include <algorithm>

namespace gstcl {

Result<cl::Buffer> TableCache::get_buffer(const PassList::Table& table) {
  {
    const std::lock_guard lock(mutex_);
    for (const Entry& entry : entries_) {
      if (entry.address == table.bytes.data() && !entry.owner.expired()) return entry.buffer;
    }
  }
  TRY(runtime_->profile.check_allocation(table.bytes.size(), "a lookup table"));
  auto buffer = TRY(create_object<cl::Buffer>(
      "allocate a lookup table", runtime_->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
      table.bytes.size(), const_cast<std::byte*>(table.bytes.data())));
  // Otherwise a driver can defer the transfer to the first launch.
  Queue queue;
  TRY(queue.open(*runtime_));
  TRY(check_opencl(queue->enqueueMigrateMemObjects({buffer}, 0), "upload a lookup table"));
  TRY(queue.finish());
  const std::lock_guard lock(mutex_);
  entries_.push_back({table.owner, table.bytes.data(), buffer});
  return buffer;
}

void TableCache::remove_unused() {
  // Freeing a large buffer takes milliseconds, so that happens after the lock is released.
  std::vector<cl::Buffer> unused;
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [&](const Entry& entry) {
    if (!entry.owner.expired()) return false;
    unused.push_back(entry.buffer);
    return true;
  });
}

PassResources::PassResources(const ExecutionContext& execution)
    : tables(std::make_shared<TableCache>(execution.context->state.get_shared_runtime())),
      execution_(execution) {}

Result<PassResources::Kernel*> PassResources::get_kernel(const ProgramRef& program) {
  std::erase_if(kernels_, [](const auto& entry) { return entry.first->variant.is_obsolete(); });
  Kernel& kernel = kernels_[program];
  if (!kernel.handle()) {
    kernel.handle = TRY(create_object<cl::Kernel>("create a kernel", *program->get_result(),
                                                  program->variant.source->get_kernel_name()));
  }
  return &kernel;
}

Result<cl::Buffer> PassResources::allocate(size_t size) const {
  return create_object<cl::Buffer>("allocate working memory", execution_.get_runtime().context,
                                   CL_MEM_READ_WRITE, size, nullptr);
}

Status PassResources::reserve_scratch(const PassList& list) {
  if (scratch_.size() < list.scratch.size()) scratch_.resize(list.scratch.size());
  for (size_t i = 0; i < list.scratch.size(); ++i) {
    // Mesa reads through a null buffer even in a loop that never runs.
    const size_t size = std::max(list.scratch[i].size, sizeof(cl_ulong));
    if (size <= scratch_[i].size) continue;
    scratch_[i] = {};
    scratch_[i] = {TRY(allocate(size)), size};
  }
  return {};
}

void PassResources::trim_scratch(const PassList& list) {
  for (size_t i = 0; i < std::min(scratch_.size(), list.scratch.size()); ++i) {
    if (list.scratch[i].size < scratch_[i].size / 4) scratch_[i] = {};
  }
}

Status PassResources::write_constants(const PassList& list) {
  if (constants_.size() < list.constants.size()) constants_.resize(list.constants.size());
  Queue& queue = execution_.get_compute_queue();
  for (size_t i = 0; i < list.constants.size(); ++i) {
    auto& [buffer, content] = constants_[i];
    if (content && *content == list.constants[i]) continue;
    content = nullptr;
    auto bytes = std::make_shared<std::vector<std::byte>>(list.constants[i]);
    if (!buffer()) {
      // Constants can hold offsets, so kernels must not see undefined ones if a transfer fails.
      std::vector padded = *bytes;
      padded.resize(PassList::kMaxConstantsSize);
      buffer = TRY(create_object<cl::Buffer>("allocate constants", execution_.get_runtime().context,
                                             CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, padded.size(),
                                             padded.data()));
      content = std::move(bytes);
      continue;
    }
    cl::Event written;
    TRY(check_opencl(queue->enqueueWriteBuffer(buffer, CL_FALSE, 0, bytes->size(), bytes->data(),
                                               nullptr, &written),
                     "upload constants"));
    const Status flushed = queue.flush();
    if (!flushed) queue->finish();
    execution_.release_after(written, bytes);
    TRY(Status(flushed));
    content = std::move(bytes);
  }
  return {};
}

}  // namespace gstcl
