// A GL buffer pool of textures that OpenCL uses in place.
#pragma once

#include "gst/cl/interop/gl/external_objects.hpp"

namespace gstcl {

Ref<GstBufferPool> make_external_pool(const ExternalDriversRef& drivers);

}  // namespace gstcl
