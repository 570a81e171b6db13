#include "gst/cl/memory/stats.hpp"

namespace gstcl {

void Stats::reset() {
  frames = uploads = downloads = gl_copies = 0;
  gl_route = input_route = "none";
  attach_device_value(nullptr, nullptr);
}

GstStructure* Stats::to_structure() const {
  GstStructure* structure =
      gst_structure_new("application/x-cl-stats",                      //
                        "frames", G_TYPE_UINT64, frames.load(),        //
                        "uploads", G_TYPE_UINT64, uploads.load(),      //
                        "downloads", G_TYPE_UINT64, downloads.load(),  //
                        "gl-copies", G_TYPE_UINT64, gl_copies.load(),  //
                        "gl-route", G_TYPE_STRING, gl_route.load(),    //
                        "input-route", G_TYPE_STRING, input_route.load(), nullptr);
  std::unique_lock lock(mutex_);
  const auto [name, read] = std::pair(device_value_name_, read_device_value_);
  lock.unlock();
  if (const std::optional<double> value = read ? read() : std::nullopt)
    gst_structure_set(structure, name, G_TYPE_DOUBLE, *value, nullptr);
  return structure;
}

void Stats::attach_device_value(const char* name, std::function<std::optional<double>()> read) {
  const std::lock_guard lock(mutex_);
  device_value_name_ = name;
  read_device_value_.swap(read);
}

void Stats::detach_device_value() {
  const std::lock_guard lock(mutex_);
  if (read_device_value_) read_device_value_ = [value = read_device_value_()] { return value; };
}

}  // namespace gstcl
