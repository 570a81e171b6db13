#include "gst/cl/program/compiler.hpp"

#include <fcntl.h>
#include <gst/gst.h>
#include <unistd.h>

#include <algorithm>

#include "gst/cl/device/device_selection.hpp"

namespace gstcl {
namespace {

// PoCL unpacks a binary into its cache directory, and ends the process if that has failed.
Status check_cache_space(size_t binary_size) {
  // For its directories, and for rounding each file up to whole blocks.
  constexpr off_t kOverhead = 64 << 10;
  const int fd = open(get_driver_cache_directory(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
  const int code =
      fd < 0 ? errno : posix_fallocate(fd, 0, static_cast<off_t>(binary_size) + kOverhead);
  if (fd >= 0) close(fd);
  if (code != ENOSPC && code != EDQUOT && code != EFBIG) return {};
  g_autofree char* directory = g_filename_display_name(get_driver_cache_directory());
  return Error{GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT,
               format_string("A kernel cannot be written to the cache directory %s: %s. Free some "
                             "space there.",
                             directory, g_strerror(code))};
}

// Other drivers, such as Mesa's, would read through the null buffers.
Status launch_with_zeros(const Runtime& runtime, const BuildRequest& request,
                         const cl::Program& program) {
  if (!runtime.profile.compiles_at_launch) return {};
  auto kernel =
      TRY(create_object<cl::Kernel>("create a kernel", program, request.kernel_name.c_str()));
  for (cl_uint i = 0; i < request.argument_sizes.size(); ++i) {
    const std::vector<char> zeros(request.argument_sizes[i]);
    // An image cannot be null, so such a kernel is compiled at its first real launch.
    if (kernel.setArg(i, zeros.size(), zeros.data()) != CL_SUCCESS) return {};
  }
  const auto queue = TRY(create_object<cl::CommandQueue>(
      "create a queue", runtime.context, runtime.device, cl_command_queue_properties{}));
  const cl::NDRange group(request.group_size[0], request.group_size[1]);
  TRY(check_opencl(queue.enqueueNDRangeKernel(kernel, cl::NullRange, group, group),
                   "launch a kernel"));
  return check_opencl(queue.finish(), "run a kernel");
}

Result<cl::Program> build_program(const Runtime& runtime, const BuildRequest& request,
                                  const cl::Program& program) {
  if (const cl_int code = program.build({runtime.device}, request.options.c_str());
      code != CL_SUCCESS) {
    Error error = make_opencl_error(
        code, format_string("build the kernel '%s'", request.kernel_name.c_str()).c_str());
    g_autofree char* log =
        g_utf8_make_valid(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(runtime.device).c_str(), -1);
    error.details = log;
    return error;
  }
  TRY(launch_with_zeros(runtime, request, program));
  return program;
}

}  // namespace

Result<cl::Program> build_from_source(const Runtime& runtime, const BuildRequest& request) {
  return build_program(
      runtime, request,
      TRY(create_object<cl::Program>("create a program", runtime.context, request.source, false)));
}

Result<cl::Program> build_from_binary(const Runtime& runtime, const BuildRequest& request,
                                      ProgramBinary binary) {
  if (runtime.profile.compiles_at_launch) TRY(check_cache_space(binary.size()));
  return build_program(
      runtime, request,
      TRY(create_object<cl::Program>("load a program", runtime.context, std::vector{runtime.device},
                                     cl::Program::Binaries{std::move(binary)}, nullptr)));
}

ProgramBinary get_binary(const cl::Program& program) {
  // An application's context can have other devices, whose binaries are empty.
  for (ProgramBinary& binary : program.getInfo<CL_PROGRAM_BINARIES>()) {
    if (!binary.empty()) return std::move(binary);
  }
  return {};
}

}  // namespace gstcl
