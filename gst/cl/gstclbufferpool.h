/* A video buffer pool of OpenCL memory. Its host side is pinned on a discrete GPU, and is the
 * device's own memory where the device shares the host's. */
#pragma once

#include <gst/cl/gstclcontext.h>
#include <gst/video/video.h>

G_BEGIN_DECLS

#define GST_TYPE_CL_BUFFER_POOL (gst_cl_buffer_pool_get_type())
GST_CL_API G_DECLARE_FINAL_TYPE(GstCLBufferPool, gst_cl_buffer_pool, GST, CL_BUFFER_POOL,
                                GstVideoBufferPool)

/**
 * gst_cl_buffer_pool_new:
 * @context: the context whose device holds the buffers
 *
 * Returns: (transfer full): a pool that is not yet configured
 */
GST_CL_API GstBufferPool* gst_cl_buffer_pool_new(GstCLContext* context);

G_END_DECLS
