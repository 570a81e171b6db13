#include "gst/cl/interop/system/device_access.hpp"

#include <algorithm>

namespace gstcl {

std::shared_ptr<Storage> DeviceAccess::find_storage(GstBuffer* buffer, FramePlane& plane) const {
  GstMemory* memory = find_plane_memory(buffer, plane);
  auto storage = memory ? get_storage(memory) : nullptr;
  const bool is_usable =
      storage && storage->get_context() == execution_.context.get() && is_aligned(plane);
  return is_usable ? storage : nullptr;
}

bool DeviceAccess::can_import(GstBuffer* buffer, Frame frame) const {
  const auto planes = get_planes(frame);
  return std::ranges::all_of(
      planes, [&](FramePlane& plane) { return find_storage(buffer, plane) != nullptr; });
}

Status DeviceAccess::begin(GstBuffer* buffer, Frame& frame) {
  was_uploaded_ = false;
  Storage::DeviceView view{};
  for (FramePlane& plane : get_planes(frame)) {
    auto storage = find_storage(buffer, plane);
    if (in_use_.empty() || in_use_.back() != storage) {
      view = TRY(in_use_.emplace_back(std::move(storage))->begin_device_access(access_));
      was_uploaded_ |= view.was_uploaded;
    }
    plane.memory = view.memory;
  }
  if (was_uploaded_) ++execution_.stats->uploads;
  return {};
}

Status DeviceAccess::end(const Fence& kernels_done) {
  for (const auto& storage : in_use_)
    storage->end_device_access(access_, kernels_done, execution_.stats);
  in_use_.clear();
  return {};
}

}  // namespace gstcl
