// What an element's `stats` property counts.
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <functional>
#include <mutex>
#include <optional>

namespace gstcl {

struct Stats {
  std::atomic<guint64> frames = 0;
  std::atomic<guint64> uploads = 0;
  std::atomic<guint64> downloads = 0;
  std::atomic<guint64> gl_copies = 0;
  std::atomic<const char*> gl_route = "none";
  std::atomic<const char*> input_route = "none";

  void reset();
  GstStructure* to_structure() const;

  // Adds a field that is read from the device only when it is asked for.
  void attach_device_value(const char* name, std::function<std::optional<double>()> read);
  // Keeps its last value, and releases the function.
  void detach_device_value();

 private:
  mutable std::mutex mutex_;
  const char* device_value_name_ = nullptr;
  std::function<std::optional<double>()> read_device_value_;
};

}  // namespace gstcl
