// Input frames in memory that only the CPU can map.
#pragma once

#include "gst/cl/interop/memory_backend.hpp"
#include "gst/cl/interop/system/shared_uploads.hpp"
#include "gst/cl/memory/staging.hpp"

namespace gstcl {

class MappedPlanes;

class HostAccess : public FrameAccess {
 public:
  explicit HostAccess(ExecutionContext execution);
  ~HostAccess() override { set_in_use(false); }

  // Says whether the element's frames come this way, so that other elements can share their
  // uploads.
  void set_in_use(bool is_in_use);

  const char* get_route_name() const override { return mapped_ ? "host-in-place" : "host-copy"; }
  Status begin(GstBuffer* buffer, Frame& frame) override;
  Status end(const Fence& kernels_done) override;

 private:
  Status map_planes(GstBuffer* buffer, const Frame& frame);
  // Points `frame` at the mapped planes themselves, or returns false if the driver cannot use them.
  bool wrap_planes(Frame& frame);
  Result<std::shared_ptr<Storage>> stage_frame(GstBuffer* buffer, const Frame& frame);
  void copy_rows(const Frame& from, const Frame& to, guint8* destination);

  static constexpr size_t kMaxCopyThreads = 8;

  const ExecutionContext execution_;
  std::shared_ptr<MappedPlanes> mapped_;
  Staging staging_;
  const std::shared_ptr<SharedUploads> shared_uploads_;
  bool is_in_use_ = false;
  std::array<Worker, kMaxCopyThreads - 1> copiers_;
};

}  // namespace gstcl
