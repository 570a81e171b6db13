// Linear dma-bufs as input: memory:DMABuf, and dma-bufs under plain caps, as v4l2src sends them.
#pragma once

#include "gst/cl/interop/memory_backend.hpp"

namespace gstcl {

MemoryType get_dmabuf_memory_type();

// Imports a buffer's dma-bufs where the driver can, and leaves all else to `fallback`.
std::unique_ptr<Importer> make_dmabuf_importer(const ExecutionContext& execution,
                                               std::unique_ptr<Importer> fallback);

}  // namespace gstcl
