// An in-order command queue, and points in it that other queues and threads can wait for.
#pragma once

#include <atomic>

#include "gst/cl/device/runtime.hpp"

namespace gstcl {

// Represents every command that a queue has received up to some moment. Later commands on the same
// queue need no event to follow it, and events are expensive, so `event` can be null.
struct Fence {
  guint64 sequence_number = 0;
  cl::Event event;
};

class Queue {
 public:
  Status open(const Runtime& runtime);

  const cl::CommandQueue* operator->() const { return &queue_; }
  cl_command_queue get_handle() const { return queue_(); }

  Fence create_fence() { return {++fence_count_, {}}; }
  // Gives `fence` an event if it has none. That event also covers the commands enqueued since.
  Status attach_event(Fence& fence) const;

  // Makes later commands wait for `event`, if it is not null. Clears `event` if it is complete,
  // since querying it again for every frame would cost as much as a launch.
  Status add_dependency(cl::Event& event) const;
  Status flush() const;
  // Waits for all commands without spinning.
  Status finish() const;

 private:
  cl::CommandQueue queue_;
  const Runtime* runtime_ = nullptr;
  std::atomic<guint64> fence_count_ = 0;
};

// Blocks until `event`, if it is not null, is complete. Its queue must have been flushed.
Status wait_for_event(const Runtime& runtime, const cl::Event& event);

}  // namespace gstcl
