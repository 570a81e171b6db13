// The self-test of a route. Extension lists have both false positives and false negatives.
#pragma once

#include "gst/cl/interop/gl/route.hpp"

namespace gstcl {

// Sends a test pattern in each direction through `execution.gl`. Fails unless it arrives unchanged
// and without a copy through host memory.
Status probe_route(GlExecutionContext execution, GstVideoFormat format);

}  // namespace gstcl
