// A ring of storage for frames on their way to or from the device.
#pragma once

#include <deque>

#include "gst/cl/memory/frame.hpp"
#include "gst/cl/memory/storage.hpp"

namespace gstcl {

class Staging {
 public:
  explicit Staging(ContextRef context) : context_(std::move(context)) {}

  // The least recently used storage, or a new one if someone still refers to that.
  Result<std::shared_ptr<Storage>> get_next(size_t size) {
    std::erase_if(ring_, [&](const auto& storage) { return storage->get_size() != size; });
    if (ring_.size() < kMinCount || ring_.front().use_count() > 1) {
      return ring_.emplace_back(TRY(Storage::create(context_, size)));
    }
    ring_.push_back(ring_.front());
    ring_.pop_front();
    return ring_.back();
  }

  // Has `fill` write a frame of `info` into the next storage, in the default layout.
  template <class Fill>
  Result<std::shared_ptr<Storage>> write_frame(const GstVideoInfo& info, Fill fill) {
    auto storage = TRY(get_next(info.size));
    guint8* pixels = TRY(storage->begin_host_access(Access::kOverwrite));
    const Status filled = fill(make_default_frame(info), pixels);
    storage->end_host_access(Access::kOverwrite);
    TRY(Status(filled));
    return storage;
  }

  // Points `frame` at the device's copy of what write_frame() wrote, until end_read(). Returns
  // whether that took a transfer.
  Result<bool> begin_read(std::shared_ptr<Storage> storage, Frame& frame) {
    being_read_ = std::move(storage);
    const auto [memory, was_uploaded] = TRY(being_read_->begin_device_access(Access::kRead));
    frame = make_default_frame(*frame.info);
    for (FramePlane& plane : get_planes(frame)) plane.memory = memory;
    return was_uploaded;
  }

  void end_read(const Fence& kernels_done) {
    if (being_read_)
      std::exchange(being_read_, nullptr)->end_device_access(Access::kRead, kernels_done);
  }

 private:
  // One for the CPU, one in transfer and one for the kernels.
  static constexpr size_t kMinCount = 3;

  const ContextRef context_;
  std::deque<std::shared_ptr<Storage>> ring_;
  std::shared_ptr<Storage> being_read_;
};

}  // namespace gstcl
