#include "gst/cl/device/device_selection.hpp"

#include <glib/gstdio.h>
#include <gst/gst.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <mutex>
#include <tuple>

#include "gst/support/ref.hpp"

namespace gstcl {
namespace {

// Restores the application's signal handlers, which LLVM replaces when PoCL starts.
class SignalHandlerGuard : Immovable {
 public:
  SignalHandlerGuard() {
    for (int signal = 1; signal < SIGRTMIN; ++signal)
      sigaction(signal, nullptr, &saved_.at(signal));
  }
  ~SignalHandlerGuard() {
    for (int signal = 1; signal < SIGRTMIN; ++signal) {
      // PoCL's handler for SIGFPE lets kernels divide by zero, and calls the previous one
      // otherwise.
      if (signal != SIGFPE && saved_.at(signal).sa_handler != SIG_DFL) {
        sigaction(signal, &saved_.at(signal), nullptr);
      }
    }
  }

 private:
  std::array<struct sigaction, NSIG> saved_{};
};

// Mesa's Clover, which Debian installs, has only OpenCL C 1.1.
bool can_build_kernels(const cl::Device& device) {
  const std::string language = device.getInfo<CL_DEVICE_OPENCL_C_VERSION>();
  return device.getInfo<CL_DEVICE_AVAILABLE>() && device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() &&
         !language.starts_with("OpenCL C 1.0") && !language.starts_with("OpenCL C 1.1");
}

bool has_type(const cl::Device& device, cl_device_type type) {
  return (device.getInfo<CL_DEVICE_TYPE>() & type) != 0;
}

std::string to_lower_case(const std::string& text) {
  g_autofree char* lower = g_ascii_strdown(text.c_str(), -1);
  return lower;
}

bool matches_selector(const std::string& selector, const cl::Device& device, size_t index,
                      size_t device_count) {
  if (selector == "auto") return true;
  if (selector == "gpu") return has_type(device, CL_DEVICE_TYPE_GPU);
  if (selector == "cpu") return has_type(device, CL_DEVICE_TYPE_CPU);
  guint64 number = 0;
  const bool is_number =
      g_ascii_string_to_unsigned(selector.c_str(), 10, 0, G_MAXUINT64, &number, nullptr);
  // A number as large as "4090" is part of a name, but "2" is always an index.
  if (is_number && number < std::max<size_t>(device_count, 100)) return number == index;
  return to_lower_case(device.getInfo<CL_DEVICE_NAME>()).contains(selector);
}

auto get_rank(const cl::Device& device) {
  return std::tuple(has_type(device, CL_DEVICE_TYPE_GPU), !has_unified_memory(device),
                    guint64{device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()} *
                        device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>());
}

Error make_no_device_error() {
  // PoCL lists no device if it cannot create its own cache directory.
  const char* directory = get_driver_cache_directory();
  if (g_mkdir_with_parents(directory, 0700) != 0 || g_access(directory, W_OK) != 0) {
    g_autofree char* name = g_filename_display_name(directory);
    return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_WRITE,
            format_string("No OpenCL device was found, and the cache directory %s, which PoCL "
                          "needs, is not writable. Set %s to a writable directory.",
                          name, g_getenv("POCL_CACHE_DIR") ? "POCL_CACHE_DIR" : "XDG_CACHE_HOME")};
  }
  return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
          "No OpenCL device with OpenCL C 1.2 was found. Install your GPU's OpenCL driver, or the "
          "package pocl-opencl-icd to run on the CPU. Mesa's driver also needs its name in "
          "RUSTICL_ENABLE, such as radeonsi or iris. 'clinfo -l' lists the devices."};
}

}  // namespace

std::string get_default_selector() {
  const char* selector = g_getenv("GST_CL_DEVICE");
  return selector && *selector ? selector : "auto";
}

const char* get_driver_cache_directory() {
  return g_getenv("POCL_CACHE_DIR") ?: g_get_user_cache_dir();
}

std::vector<cl::Device> list_usable_devices() {
  // Drivers initialize on first use, and not all of them do so safely from two threads.
  static std::mutex mutex;
  static bool are_drivers_loaded = false;
  const std::lock_guard lock(mutex);
  std::optional<SignalHandlerGuard> guard;
  if (!std::exchange(are_drivers_loaded, true)) guard.emplace();
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  std::vector<cl::Device> usable;
  for (const auto& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    std::ranges::copy_if(devices, std::back_inserter(usable), can_build_kernels);
  }
  return usable;
}

Result<std::vector<cl::Device>> find_devices(const std::string& selector) {
  const auto all = list_usable_devices();
  if (all.empty()) return make_no_device_error();
  std::vector<cl::Device> matches;
  std::string listing;
  for (size_t i = 0; i < all.size(); ++i) {
    if (matches_selector(to_lower_case(selector), all[i], i, all.size())) matches.push_back(all[i]);
    listing += format_string("\n  %zu: %s", i, all[i].getInfo<CL_DEVICE_NAME>().c_str());
  }
  if (matches.empty()) {
    g_autofree char* printable = g_utf8_make_valid(selector.c_str(), -1);
    return Error{
        GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND,
        format_string("No OpenCL device matches '%s'. Set 'device' or GST_CL_DEVICE to "
                      "auto, gpu, cpu, or the index or part of the name of one of these:%s",
                      printable, listing.c_str())};
  }
  std::ranges::stable_sort(matches, std::greater(), get_rank);
  return matches;
}

cl_device_id get_root_device(const cl::Device& device) {
  cl_device_id root = nullptr;
  for (cl_device_id parent = device(); parent;) {
    root = std::exchange(parent, nullptr);
    clGetDeviceInfo(root, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &parent, nullptr);
  }
  return root;
}

cl_platform_id get_platform(const cl::Device& device) {
  cl_platform_id platform = nullptr;
  clGetDeviceInfo(device(), CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr);
  return platform;
}

bool has_extension(const cl::Device& device, const std::string& name) {
  return (" " + device.getInfo<CL_DEVICE_EXTENSIONS>() + " ").contains(" " + name + " ");
}

bool has_unified_memory(const cl::Device& device) {
  cl_bool is_unified = CL_FALSE;
  device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &is_unified);
  return is_unified == CL_TRUE;
}

}  // namespace gstcl
