// Turns the `device` property into an OpenCL device.
#pragma once

#include <dlfcn.h>

#include <string>
#include <vector>

#include "gst/support/opencl.hpp"

namespace gstcl {

// GST_CL_DEVICE, or "auto".
std::string get_default_selector();

// The directory in or under which PoCL writes its compiled kernels.
const char* get_driver_cache_directory();

// Every device that can build the kernels, in the order of the indices in a selector.
std::vector<cl::Device> list_usable_devices();

// The devices that match `selector`, best first. Never empty.
Result<std::vector<cl::Device>> find_devices(const std::string& selector);

// The device that a sub-device is part of, or else `device` itself.
cl_device_id get_root_device(const cl::Device& device);
cl_platform_id get_platform(const cl::Device& device);
bool has_extension(const cl::Device& device, const std::string& name);

// Null if the device's platform lacks it.
template <class Function>
Function find_extension_function(const cl::Device& device, const char* name) {
  return reinterpret_cast<Function>(
      clGetExtensionFunctionAddressForPlatform(get_platform(device), name));
}

// For a function newer than OpenCL 1.2, since linking it would prevent loading the library with an
// older ICD loader. Null if the loader lacks it.
template <class Function>
Function find_loader_function(const char* name) {
  return reinterpret_cast<Function>(dlsym(RTLD_DEFAULT, name));
}

bool has_unified_memory(const cl::Device& device);

}  // namespace gstcl
