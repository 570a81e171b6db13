// Presents a Storage as GstMemory.
#include "gst/cl/gstclmemory.h"
#include "gst/cl/memory/storage.hpp"
#include "gst/support/log.hpp"

#define GST_CAT_DEFAULT gstcl::get_transfer_log()

using namespace gstcl;

namespace {

struct Memory : GstMemory {
  std::shared_ptr<Storage> storage;
};

struct Owner {
  ContextRef context;
  std::shared_ptr<ErrorReporter> error_reporter;
};

struct GstCLAllocator {
  GstAllocator parent;
  Owner* owner;
};

struct GstCLAllocatorClass {
  GstAllocatorClass parent;
};

G_DEFINE_TYPE(GstCLAllocator, gst_cl_allocator, GST_TYPE_ALLOCATOR)

thread_local std::optional<Error> last_error;

Owner& get_owner(gpointer allocator) { return *static_cast<GstCLAllocator*>(allocator)->owner; }

std::nullptr_t report_failure(GstAllocator* allocator, const Error& error) {
  GST_ERROR("%s", error.message.c_str());
  last_error = error;
  if (const auto& error_reporter = get_owner(allocator).error_reporter)
    error_reporter->post_error(error);
  return nullptr;
}

Storage& get_own_storage(GstMemory* memory) { return *static_cast<Memory*>(memory)->storage; }

// A write-only map may cover just part of the frame, so the rest must be downloaded.
Access to_access(GstMapFlags flags) {
  return flags & GST_MAP_WRITE ? Access::kModify : Access::kRead;
}

GstMemory* allocate(GstAllocator* allocator, gsize size, GstAllocationParams* params) {
  const gsize total = params->prefix + size + params->padding;
  auto storage = Storage::create(get_owner(allocator).context, total);
  if (!storage) return report_failure(allocator, storage.error());
  auto* memory = new Memory{{}, *std::move(storage)};
  gst_memory_init(memory, params->flags, allocator, nullptr, total, params->align, params->prefix,
                  size);
  return memory;
}

gpointer map(GstMemory* memory, GstMapInfo* info, gsize /*size*/) {
  const auto host = get_own_storage(memory).begin_host_access(to_access(info->flags));
  return host ? *host : report_failure(memory->allocator, host.error());
}

void unmap(GstMemory* memory, GstMapInfo* info) {
  get_own_storage(memory).end_host_access(to_access(info->flags));
}

GstMemory* share_range(GstMemory* whole, gssize offset, gssize size) {
  auto* part = new Memory{{}, static_cast<Memory*>(whole)->storage};
  gst_memory_init(part, GST_MEMORY_FLAG_READONLY, whole->allocator,
                  whole->parent ? whole->parent : whole, whole->maxsize, whole->align,
                  whole->offset + offset, size < 0 ? whole->size - offset : size);
  return part;
}

void gst_cl_allocator_init(GstCLAllocator* self) {
  self->parent.mem_type = GST_CL_MEMORY_TYPE;
  self->parent.mem_map_full = map;
  self->parent.mem_unmap_full = unmap;
  self->parent.mem_share = share_range;
  // Makes gst_memory_copy() give system memory, which suits a writer on the CPU.
  GST_OBJECT_FLAG_SET(self, GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
}

void gst_cl_allocator_class_init(GstCLAllocatorClass* allocator_class) {
  allocator_class->parent.alloc = allocate;
  allocator_class->parent.free = [](GstAllocator*, GstMemory* memory) {
    delete static_cast<Memory*>(memory);
  };
  G_OBJECT_CLASS(allocator_class)->finalize = [](GObject* object) {
    delete &get_owner(object);
    G_OBJECT_CLASS(gst_cl_allocator_parent_class)->finalize(object);
  };
}

}  // namespace

std::shared_ptr<Storage> gstcl::get_storage(GstMemory* memory) {
  return gst_is_cl_memory(memory) ? static_cast<Memory*>(memory)->storage : nullptr;
}

Error gstcl::take_memory_error(Action action) {
  return std::exchange(last_error, {})
      .value_or(make_opencl_error(CL_MEM_OBJECT_ALLOCATION_FAILURE, action));
}

Ref<GstAllocator> gstcl::make_allocator(const ContextRef& context,
                                        std::shared_ptr<ErrorReporter> error_reporter) {
  auto allocator = make_object<GstCLAllocator>(gst_cl_allocator_get_type());
  allocator->owner = new Owner{context, std::move(error_reporter)};
  return Ref(&allocator.release()->parent);
}

GstAllocator* gst_cl_allocator_new(GstCLContext* context) {
  g_return_val_if_fail(GST_IS_CL_CONTEXT(context), nullptr);
  return make_allocator(share(context), nullptr).release();
}

gboolean gst_is_cl_memory(GstMemory* memory) {
  return memory && memory->allocator &&
         G_OBJECT_TYPE(memory->allocator) == gst_cl_allocator_get_type();
}

GstCLContext* gst_cl_memory_get_context(GstMemory* memory) {
  g_return_val_if_fail(gst_is_cl_memory(memory), nullptr);
  return get_own_storage(memory).get_context();
}

cl_mem gst_cl_memory_acquire(GstMemory* memory, GstMapFlags access, GError** error) {
  g_return_val_if_fail(gst_is_cl_memory(memory), nullptr);
  g_return_val_if_fail(!(access & GST_MAP_WRITE) || gst_memory_is_writable(memory), nullptr);
  const auto view = get_own_storage(memory).begin_device_access(to_access(access));
  return propagate_error(view, error) ? view->memory : nullptr;
}

void gst_cl_memory_release(GstMemory* memory, GstMapFlags access) {
  g_return_if_fail(gst_is_cl_memory(memory));
  Storage& storage = get_own_storage(memory);
  storage.end_device_access(to_access(access),
                            storage.get_context()->state.get_compute_queue().create_fence());
}
