// Selects the route between a GL context and OpenCL.
#pragma once

#include "gst/cl/interop/gl/route.hpp"

namespace gstcl {

// Returns `execution` with the best route that works for all `formats`. If the route needs another
// OpenCL context, that is created on one of `devices`.
Result<GlExecutionContext> select_route(GlExecutionContext execution, const GlContextRef& gl,
                                        std::vector<cl::Device> devices,
                                        const std::vector<GstVideoFormat>& formats);

}  // namespace gstcl
