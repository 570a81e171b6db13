/* Memory on an OpenCL device. gst_memory_map() gives the CPU a view of it, and transfers only
 * what is out of date. All functions are thread safe. */
#pragma once

#include <gst/cl/gstclcontext.h>

G_BEGIN_DECLS

#define GST_CL_MEMORY_TYPE "CLMemory"
#define GST_CAPS_FEATURE_MEMORY_CL_MEMORY "memory:CLMemory"

/**
 * gst_cl_allocator_new:
 * @context: a #GstCLContext
 *
 * Returns: (transfer full): an allocator whose memory starts as zeros
 */
GST_CL_API GstAllocator* gst_cl_allocator_new(GstCLContext* context);

GST_CL_API gboolean gst_is_cl_memory(GstMemory* memory);

/**
 * gst_cl_memory_get_context:
 * @memory: OpenCL memory
 *
 * Returns: (transfer none): the context of @memory
 */
GST_CL_API GstCLContext* gst_cl_memory_get_context(GstMemory* memory);

/**
 * gst_cl_memory_acquire: (skip)
 * @memory: OpenCL memory, which must be writable for %GST_MAP_WRITE
 * @access: %GST_MAP_READ, %GST_MAP_WRITE or both
 * @error: the location for an error
 *
 * Gives the OpenCL buffer for commands on gst_cl_context_get_queue(), without waiting for the
 * device. The data starts at `memory->offset`.
 *
 * Returns: (transfer none): the buffer, or %NULL on failure
 */
GST_CL_API cl_mem gst_cl_memory_acquire(GstMemory* memory, GstMapFlags access, GError** error);

/**
 * gst_cl_memory_release: (skip)
 * @memory: OpenCL memory
 * @access: as in gst_cl_memory_acquire()
 *
 * Call this once the commands are enqueued. They need not have finished.
 */
GST_CL_API void gst_cl_memory_release(GstMemory* memory, GstMapFlags access);

G_END_DECLS
