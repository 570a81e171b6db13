/* The OpenCL context and command queues that the elements of one pipeline share.
 * All functions are thread safe. */
#pragma once

#include <gst/cl/gstclprelude.h>

G_BEGIN_DECLS

#define GST_CL_CONTEXT_TYPE "gst.cl.context"

#define GST_TYPE_CL_CONTEXT (gst_cl_context_get_type())
GST_CL_API G_DECLARE_FINAL_TYPE(GstCLContext, gst_cl_context, GST, CL_CONTEXT, GstObject)

/**
 * gst_cl_context_new:
 * @device: (nullable): as in the elements' `device` property; %NULL means the default
 * @error: the location for an error
 *
 * Opens a device.
 *
 * Returns: (transfer full): the context, or %NULL on failure
 */
GST_CL_API GstCLContext* gst_cl_context_new(const gchar* device, GError** error);

/**
 * gst_cl_context_new_wrapped: (skip)
 * @handle: the application's own context, which is retained
 * @device: a device of @handle, which is retained
 * @error: the location for an error
 *
 * Returns: (transfer full): the context, or %NULL on failure
 */
GST_CL_API GstCLContext* gst_cl_context_new_wrapped(cl_context handle, cl_device_id device,
                                                    GError** error);

/**
 * gst_cl_context_get_handle: (skip)
 * @context: a #GstCLContext
 *
 * Returns: (transfer none): the OpenCL context
 */
GST_CL_API cl_context gst_cl_context_get_handle(GstCLContext* context);

/**
 * gst_cl_context_get_device: (skip)
 * @context: a #GstCLContext
 *
 * Returns: (transfer none): the OpenCL device
 */
GST_CL_API cl_device_id gst_cl_context_get_device(GstCLContext* context);

/**
 * gst_cl_context_get_queue: (skip)
 * @context: a #GstCLContext
 *
 * Returns: (transfer none): the in-order queue that all kernels run on. Applications may enqueue on
 * it
 */
GST_CL_API cl_command_queue gst_cl_context_get_queue(GstCLContext* context);

/* The result belongs to `context`. */
GST_CL_API const gchar* gst_cl_context_get_device_name(GstCLContext* context);

GST_CL_API gboolean gst_cl_context_is_cpu(GstCLContext* context);

/**
 * gst_cl_context_to_gst_context:
 * @context: a #GstCLContext
 *
 * Returns: (transfer full): a persistent #GstContext for gst_element_set_context()
 */
GST_CL_API GstContext* gst_cl_context_to_gst_context(GstCLContext* context);

/* Stores `context` in a writable GstContext of type GST_CL_CONTEXT_TYPE. */
GST_CL_API void gst_context_set_cl_context(GstContext* gst_context, GstCLContext* context);

/**
 * gst_context_get_cl_context:
 * @gst_context: a #GstContext of any type
 *
 * Returns: (transfer full) (nullable): the OpenCL context that @gst_context carries, if any
 */
GST_CL_API GstCLContext* gst_context_get_cl_context(GstContext* gst_context);

G_END_DECLS
