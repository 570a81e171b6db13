#include "gst/cl/device/submission_serializer.hpp"

#include <algorithm>
#include <thread>
#include <utility>

namespace gstcl {
namespace {

// In microseconds.
constexpr gint64 kIdleTimeout = 300;
constexpr gint64 kMaxSpinTime = 60;
constexpr gint64 kMinSleepTime = 30;
constexpr gint64 kMaxSleepTime = 1000;
// With a longer queue, the worker stays busy while the waiting threads sleep.
constexpr size_t kMaxQueueLengthToSpin = 4;
// Stop the worker after this many consecutive requests from one thread.
constexpr int kMaxConsecutiveRequests = 32;

}  // namespace

struct SubmissionSerializer::Request {
  void run() {
    const gint64 start = g_get_monotonic_time();
    work();
    duration = g_get_monotonic_time() - start;
    is_done = true;
  }

  const std::function<void()>& work;
  const std::thread::id thread = std::this_thread::get_id();
  gint64 duration = 0;
  std::atomic<bool> is_done = false;
};

void SubmissionSerializer::submit(const void* stream, const std::function<void()>& work) {
  scheduler_.wait_if_busy(stream);
  Request request{work};
  if (!try_run_inline(request)) run_on_worker(request);
  scheduler_.add_busy_time(stream, request.duration);
}

bool SubmissionSerializer::try_run_inline(Request& request) {
  if (is_serving_) return false;
  const std::unique_lock submission(submission_mutex_, std::try_to_lock);
  if (submission) request.run();
  return submission.owns_lock();
}

void SubmissionSerializer::run_on_worker(Request& request) {
  std::unique_lock lock(queue_mutex_);
  const gint64 spin = queue_.size() <= kMaxQueueLengthToSpin ? kMaxSpinTime : 0;
  queue_.push_back(&request);
  has_requests_ = true;
  if (!is_serving_.exchange(true)) worker_.post([this] { serve_requests(); });
  lock.unlock();
  // Waking each waiter would cost the worker a system call.
  for (const gint64 start = g_get_monotonic_time(); !request.is_done;) {
    const gint64 waited = g_get_monotonic_time() - start;
    if (waited < spin) {
      std::this_thread::yield();
    } else {
      g_usleep(std::clamp(waited / 16, kMinSleepTime, kMaxSleepTime));
    }
  }
}

// Stops serving if the queue is empty.
SubmissionSerializer::Request* SubmissionSerializer::pop_request() {
  const std::lock_guard lock(queue_mutex_);
  is_serving_ = !queue_.empty();
  if (queue_.empty()) return nullptr;
  Request* const first = queue_.front();
  queue_.pop_front();
  has_requests_ = !queue_.empty();
  return first;
}

void SubmissionSerializer::serve_requests() {
  const std::lock_guard submission(submission_mutex_);
  std::thread::id last;
  int consecutive_count = 0;
  while (Request* const request = pop_request()) {
    consecutive_count =
        std::exchange(last, request->thread) == request->thread ? consecutive_count + 1 : 0;
    request->run();
    const gint64 end =
        g_get_monotonic_time() + (consecutive_count < kMaxConsecutiveRequests ? kIdleTimeout : 0);
    while (!has_requests_ && g_get_monotonic_time() < end) std::this_thread::yield();
  }
}

}  // namespace gstcl
