// Gives a time slice to each stream that submits continuously, in order of arrival: NVIDIA's driver
// is half as fast when it alternates between streams. A live stream is idle after each frame, so it
// never waits here.
#pragma once

#include <glib.h>

#include <atomic>

namespace gstcl {

class TimeSliceScheduler {
 public:
  // Call before each submission. The threads of one `stream` share its slice.
  void wait_if_busy(const void* stream);
  // Call after it, on the same thread.
  void add_busy_time(const void* stream, gint64 duration_us);

 private:
  bool is_owned_by_other(const void* stream) const;

  std::atomic<unsigned> next_ticket_ = 0;
  std::atomic<unsigned> current_ticket_ = 0;
  std::atomic<const void*> owner_ = nullptr;
  std::atomic<gint64> slice_end_ = 0;
  std::atomic<gint64> last_use_ = 0;
};

}  // namespace gstcl
