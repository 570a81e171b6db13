#include "gst/cl/gstclbufferpool.h"
#include "gst/cl/memory/allocation.hpp"
#include "gst/cl/memory/storage.hpp"

using namespace gstcl;

struct _GstCLBufferPool {
  GstVideoBufferPool parent;
  GstAllocator* allocator;
};

G_DEFINE_TYPE(GstCLBufferPool, gst_cl_buffer_pool, GST_TYPE_VIDEO_BUFFER_POOL)

static void gst_cl_buffer_pool_init(GstCLBufferPool* /*self*/) {}

// The pool sets its own allocator. If that were offered separately, upstream might use it without a
// pool and pin memory for every frame.
static gboolean set_config(GstBufferPool* pool, GstStructure* config) {
  GstAllocationParams params;
  gst_buffer_pool_config_get_allocator(config, nullptr, &params);
  // A minimum includes the buffers that downstream might hold. Those are allocated on demand.
  GstCaps* caps = nullptr;
  guint size = 0;
  guint min_count = 0;
  guint max_count = 0;
  gst_buffer_pool_config_get_params(config, &caps, &size, &min_count, &max_count);
  if (max_count == 0 && min_count > kBuffersForOverlap) {
    gst_buffer_pool_config_set_params(config, share(caps).get(), size, kBuffersForOverlap, 0);
  }
  gst_buffer_pool_config_set_allocator(config, GST_CL_BUFFER_POOL(pool)->allocator, &params);
  return GST_BUFFER_POOL_CLASS(gst_cl_buffer_pool_parent_class)->set_config(pool, config);
}

// GstBufferPool would keep the buffers that it got before one failed.
static gboolean start(GstBufferPool* pool) {
  GstBufferPoolClass* parent = GST_BUFFER_POOL_CLASS(gst_cl_buffer_pool_parent_class);
  if (parent->start(pool)) return TRUE;
  parent->stop(pool);
  return FALSE;
}

static void gst_cl_buffer_pool_class_init(GstCLBufferPoolClass* pool_class) {
  GST_BUFFER_POOL_CLASS(pool_class)->set_config = set_config;
  GST_BUFFER_POOL_CLASS(pool_class)->start = start;
  G_OBJECT_CLASS(pool_class)->finalize = [](GObject* object) {
    gst_object_unref(GST_CL_BUFFER_POOL(object)->allocator);
    G_OBJECT_CLASS(gst_cl_buffer_pool_parent_class)->finalize(object);
  };
}

Ref<GstBufferPool> gstcl::make_pool(const ContextRef& context,
                                    std::shared_ptr<ErrorReporter> error_reporter) {
  auto pool = make_object<GstCLBufferPool>(GST_TYPE_CL_BUFFER_POOL);
  pool->allocator = make_allocator(context, std::move(error_reporter)).release();
  return Ref(GST_BUFFER_POOL(pool.release()));
}

GstBufferPool* gst_cl_buffer_pool_new(GstCLContext* context) {
  g_return_val_if_fail(GST_IS_CL_CONTEXT(context), nullptr);
  return make_pool(share(context), nullptr).release();
}
