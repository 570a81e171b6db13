// Builds one program with the driver of this process.
#pragma once

#include "gst/cl/device/runtime.hpp"
#include "gst/cl/program/program_cache.hpp"

namespace gstcl {

struct BuildRequest {
  std::string source;
  std::string kernel_name;
  std::string options;
  // Where DeviceProfile::compiles_at_launch is set, the build includes one launch of one work-group
  // of this size, with zeros for arguments.
  std::array<size_t, 2> group_size;
  std::vector<size_t> argument_sizes;
};

Result<cl::Program> build_from_source(const Runtime& runtime, const BuildRequest& request);
Result<cl::Program> build_from_binary(const Runtime& runtime, const BuildRequest& request,
                                      ProgramBinary binary);
// Empty if the driver has none.
ProgramBinary get_binary(const cl::Program& program);

}  // namespace gstcl
