#include "gst/cl/device/queue.hpp"

#include <algorithm>

namespace gstcl {
namespace {

// In microseconds. The shortest sleep lasts about as long as the spin.
constexpr gint64 kSpinTime = 60;
constexpr gint64 kSleepPerWaiter = 10;
constexpr gint64 kMaxSleepTime = 1000;

Result<bool> is_complete(const cl::Event& event) {
  cl_int status = CL_COMPLETE;
  TRY(check_opencl(event.getInfo(CL_EVENT_COMMAND_EXECUTION_STATUS, &status), "query an event"));
  if (status < 0) return make_opencl_error(status, "finish a frame");
  return status == CL_COMPLETE;
}

// Each query delays the threads that are enqueuing, so a thread spins only if no other waits.
Status poll_event(const Runtime& runtime, const cl::Event& event) {
  const gint64 start = g_get_monotonic_time();
  while (!TRY(is_complete(event))) {
    const gint64 waited = g_get_monotonic_time() - start;
    const gint64 other_waiter_count = runtime.waiter_count - 1;
    if (waited > kSpinTime || other_waiter_count > 0)
      g_usleep(std::min(waited / 16 + other_waiter_count * kSleepPerWaiter, kMaxSleepTime));
  }
  return {};
}

}  // namespace

Status Queue::open(const Runtime& runtime) {
  runtime_ = &runtime;
  queue_ = TRY(create_object<cl::CommandQueue>("create a queue", runtime.context, runtime.device,
                                               cl_command_queue_properties{}));
  return {};
}

Status Queue::attach_event(Fence& fence) const {
  if (fence.event()) return {};
  TRY(check_opencl(queue_.enqueueMarkerWithWaitList(nullptr, &fence.event), "enqueue a marker"));
  return flush();
}

Status Queue::add_dependency(cl::Event& event) const {
  if (event() && TRY(is_complete(event))) event = cl::Event();
  if (!event()) return {};
  cl_command_queue origin = nullptr;
  clGetEventInfo(event(), CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &origin, nullptr);
  if (origin == queue_()) return {};
  const std::vector events{event};
  return check_opencl(queue_.enqueueBarrierWithWaitList(&events), "order two commands");
}

Status Queue::flush() const { return check_opencl(queue_.flush(), "submit commands"); }

Status Queue::finish() const {
  Fence end;
  TRY(attach_event(end));
  return wait_for_event(*runtime_, end.event);
}

Status wait_for_event(const Runtime& runtime, const cl::Event& event) {
  if (!event()) return {};
  if (!runtime.profile.polls_events) event.wait();
  ++runtime.waiter_count;
  Status outcome = poll_event(runtime, event);
  --runtime.waiter_count;
  return outcome;
}

}  // namespace gstcl
