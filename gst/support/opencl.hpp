// The Khronos bindings, and OpenCL's error codes as messages.
#pragma once

#include <CL/opencl.hpp>

#include "gst/support/result.hpp"

namespace gstcl {

// Completes the sentence "OpenCL could not ...", and records the caller's location.
struct Action {
  Action(const char* text, std::source_location location = std::source_location::current())
      : text(text), location(location) {}

  const char* text;
  std::source_location location;
};

Error make_opencl_error(cl_int code, Action action);

inline Status check_opencl(cl_int code, Action action) {
  if (code == CL_SUCCESS) return {};
  return make_opencl_error(code, action);
}

// Constructs an object of the bindings, all of which take the error code last.
template <class Object, class... Arguments>
Result<Object> create_object(Action action, Arguments&&... arguments) {
  cl_int code = CL_SUCCESS;
  Object object(std::forward<Arguments>(arguments)..., &code);
  TRY(check_opencl(code, action));
  return object;
}

}  // namespace gstcl
