// Runs the submissions of many threads one at a time. NVIDIA's driver is several times slower on a
// core that has just woken, so while threads contend, one worker thread submits for all of them.
#pragma once

#include "gst/cl/device/time_slice_scheduler.hpp"
#include "gst/support/worker.hpp"

namespace gstcl {

class SubmissionSerializer {
 public:
  // Returns once `work` has run, on this thread or on the worker. `stream` identifies the pipeline.
  void submit(const void* stream, const std::function<void()>& work);

 private:
  struct Request;

  bool try_run_inline(Request& request);
  void run_on_worker(Request& request);
  Request* pop_request();
  void serve_requests();

  TimeSliceScheduler scheduler_;
  // Held while a request runs.
  std::mutex submission_mutex_;
  std::mutex queue_mutex_;
  std::deque<Request*> queue_;
  // These change under `queue_mutex_`.
  std::atomic<bool> has_requests_ = false;
  std::atomic<bool> is_serving_ = false;
  Worker worker_;
};

}  // namespace gstcl
