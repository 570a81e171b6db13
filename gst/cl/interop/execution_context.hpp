// What the parts of one element share while it has an OpenCL context.
#pragma once

#include "gst/cl/memory/storage.hpp"
#include "gst/support/worker.hpp"

namespace gstcl {

// An element waits when more of its frames' events than this are incomplete.
inline constexpr size_t kMaxEventsInFlight = 3;

struct ExecutionContext {
  Runtime& get_runtime() const { return context->state.get_runtime(); }
  Queue& get_compute_queue() const { return context->state.get_compute_queue(); }

  // Destroys `resource` as soon as `event` is complete. Upstream may be waiting for that very input
  // buffer, so this cannot be deferred to the next frame.
  void release_after(const cl::Event& event, std::shared_ptr<void> resource) const {
    releaser->post([context = context, event, resource = std::move(resource)] {
      // The streaming thread also waits for this frame, and reports a failure.
      std::ignore = wait_for_event(context->state.get_runtime(), event);
    });
  }

  // Holds an input buffer until all commands so far have finished, since upstream writes to it as
  // soon as it is released. Returns `status`, or else its own error.
  Status release_after_queue(Ref<GstBuffer> buffer, Status status) const {
    Fence released;
    if (status) status = get_compute_queue().attach_event(released);
    if (!status) std::ignore = context->state.finish();
    release_after(released.event, std::make_shared<Ref<GstBuffer>>(std::move(buffer)));
    return status;
  }

  GstElement* element = nullptr;
  ContextRef context;
  std::shared_ptr<Stats> stats;
  std::shared_ptr<ErrorReporter> error_reporter;
  Worker* releaser = nullptr;
};

}  // namespace gstcl
