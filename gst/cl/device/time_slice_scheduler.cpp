#include "gst/cl/device/time_slice_scheduler.hpp"

#include <algorithm>

namespace gstcl {
namespace {

// In microseconds. Slices shrink so that every waiting stream gets one within kMaxRoundTime.
constexpr gint64 kMaxSliceTime = 20'000;
constexpr gint64 kMaxRoundTime = 300'000;
// An owner that is idle for this long loses the rest of its slice.
constexpr gint64 kOwnerTimeout = 300;
constexpr gint64 kBusyThreshold = 1000;
// Keeps one slow submission, such as an allocation, from marking a thread as busy.
constexpr gint64 kMaxBusyIncrement = 40;

// This thread's recent submission time minus its idle time, not counting waits for other threads.
thread_local gint64 busy_time_us = 0;
thread_local gint64 last_submission_time = 0;

}  // namespace

bool TimeSliceScheduler::is_owned_by_other(const void* stream) const {
  return owner_ != stream &&
         g_get_monotonic_time() < std::min<gint64>(slice_end_, last_use_ + kOwnerTimeout);
}

void TimeSliceScheduler::wait_if_busy(const void* stream) {
  busy_time_us =
      std::max<gint64>(busy_time_us - (g_get_monotonic_time() - last_submission_time), 0);
  if (busy_time_us < kBusyThreshold || owner_ == stream) return;
  const unsigned ticket = next_ticket_++;
  for (unsigned first = current_ticket_; first != ticket; first = current_ticket_)
    current_ticket_.wait(first);
  while (is_owned_by_other(stream)) g_usleep(kOwnerTimeout);
  owner_ = stream;
  last_use_ = g_get_monotonic_time();
  slice_end_ = last_use_ + std::min(kMaxSliceTime, kMaxRoundTime / (next_ticket_ - ticket));
  ++current_ticket_;
  current_ticket_.notify_all();
}

void TimeSliceScheduler::add_busy_time(const void* stream, gint64 duration_us) {
  busy_time_us =
      std::min(busy_time_us + std::min(duration_us, kMaxBusyIncrement), 2 * kBusyThreshold);
  last_submission_time = g_get_monotonic_time();
  if (busy_time_us >= kBusyThreshold && owner_ == stream) last_use_ = last_submission_time;
}

}  // namespace gstcl
