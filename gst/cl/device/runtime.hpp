// An OpenCL context with its programs. Pipelines on one device share it: a GPU driver takes
// hundreds of megabytes for each context, and stalls when it switches between them.
#pragma once

#include <memory>

#include "gst/cl/device/device_profile.hpp"
#include "gst/cl/device/submission_serializer.hpp"

namespace gstcl {

struct Runtime {
  Runtime(cl::Context context, cl::Device device)
      : context(std::move(context)),
        device(std::move(device)),
        profile(DeviceProfile::query(this->device)) {}

  // Returns the runtime that is in use on `device`, or a new one.
  static Result<std::shared_ptr<Runtime>> get_shared(const cl::Device& device);

  const cl::Context context;
  const cl::Device device;
  const DeviceProfile profile;
  SubmissionSerializer serializer;
  // The threads that are polling an event.
  mutable std::atomic<int> waiter_count = 0;
  // See get_program_store().
  std::once_flag programs_created;
  std::shared_ptr<class ProgramStore> programs;
};

}  // namespace gstcl
