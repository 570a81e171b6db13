// Frames in OpenCL memory of the element's own context.
#pragma once

#include "gst/cl/interop/memory_backend.hpp"

namespace gstcl {

class DeviceAccess : public FrameAccess {
 public:
  DeviceAccess(ExecutionContext execution, Access access)
      : execution_(std::move(execution)), access_(access) {}

  bool can_import(GstBuffer* buffer, Frame frame) const;

  const char* get_route_name() const override { return "opencl"; }
  Status begin(GstBuffer* buffer, Frame& frame) override;
  bool is_nonblocking() const override { return true; }
  bool needs_event() const override { return was_uploaded_; }
  Status end(const Fence& kernels_done) override;

 private:
  // Makes the plane's offset relative to the storage that holds it, if there is one.
  std::shared_ptr<Storage> find_storage(GstBuffer* buffer, FramePlane& plane) const;

  const ExecutionContext execution_;
  const Access access_;
  std::vector<std::shared_ptr<Storage>> in_use_;
  bool was_uploaded_ = false;
};

}  // namespace gstcl
