// Builds a program in the helper process gst-cl-compiler, for drivers whose compiler would block or
// end the application's process. The request and the reply are GVariants in two memory files.
#pragma once

#include <stop_token>

#include "gst/cl/program/compiler.hpp"

namespace gstcl {

bool has_compiler_process();

// Kills the helper if a stop is requested.
Result<ProgramBinary> build_in_helper(const DeviceProfile& profile, const BuildRequest& request,
                                      const std::stop_token& stop);

// The main function of the helper. It reads the request from standard input, and writes the reply
// to standard output.
int serve_build_request();

}  // namespace gstcl
