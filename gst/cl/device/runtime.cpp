#include "gst/cl/device/runtime.hpp"

#include <map>

namespace gstcl {

Result<std::shared_ptr<Runtime>> Runtime::get_shared(const cl::Device& device) {
  static std::mutex mutex;
  static std::map<cl_device_id, std::weak_ptr<Runtime>> runtimes;
  const std::lock_guard lock(mutex);
  auto runtime = runtimes[device()].lock();
  if (!runtime) {
    runtime = std::make_shared<Runtime>(
        TRY(create_object<cl::Context>("open the device", device, nullptr, nullptr, nullptr)),
        device);
    runtimes[device()] = runtime;
  }
  return runtime;
}

}  // namespace gstcl
