// The backend of memory:GLMemory. A GlRoute moves the frames.
#pragma once

#include "gst/cl/interop/memory_backend.hpp"

namespace gstcl {

MemoryType get_gl_memory_type();

}  // namespace gstcl
