// Input frames in dma-bufs that the OpenCL driver imports.
#pragma once

#include "gst/cl/interop/memory_backend.hpp"

namespace gstcl {

class DmaBufAccess : public FrameAccess {
 public:
  explicit DmaBufAccess(ExecutionContext execution);

  // Prepares the next begin(). Returns false unless the driver can use every plane in place.
  bool import_planes(GstBuffer* buffer, const Frame& frame);

  const char* get_route_name() const override { return "dma-buf"; }
  Status begin(GstBuffer* buffer, Frame& frame) override;
  Status end(const Fence& kernels_done) override;

 private:
  cl_mem find_or_import(GstMemory* memory) const;
  Result<cl::Buffer> import_memory(GstMemory* memory) const;
  Status transfer_ownership(clEnqueueAcquireExternalMemObjectsKHR_fn call,
                            const char* action) const;

  const ExecutionContext execution_;
  // Null for a driver that needs neither.
  clEnqueueAcquireExternalMemObjectsKHR_fn acquire_ = nullptr;
  clEnqueueReleaseExternalMemObjectsKHR_fn release_ = nullptr;
  // Of the current frame.
  Frame imported_{};
  std::vector<cl_mem> memories_;
  std::vector<int> descriptors_;
  Ref<GstBuffer> acquired_buffer_;
};

}  // namespace gstcl
