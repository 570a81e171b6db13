// System memory and memory:CLMemory. Both use OpenCL memory from our pools, which the CPU can map.
// They differ only in whether a download starts before downstream maps a frame.
#pragma once

#include "gst/cl/interop/memory_backend.hpp"

namespace gstcl {

MemoryType get_system_memory_type();
MemoryType get_opencl_memory_type();

// It imports any buffer that can be mapped, so other backends use it as their fallback.
std::unique_ptr<Importer> make_system_importer(const ExecutionContext& execution);

// Starts to download the OpenCL memory in `buffer`, if it has any.
Status start_download(GstBuffer* buffer);

}  // namespace gstcl
