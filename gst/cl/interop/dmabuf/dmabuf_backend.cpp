#include "gst/cl/interop/dmabuf/dmabuf_backend.hpp"

#include <gst/allocators/allocators.h>

#include "gst/cl/interop/dmabuf/dmabuf_access.hpp"
#include "gst/cl/interop/dmabuf/drm_caps.hpp"
#include "gst/cl/interop/system/system_backend.hpp"

namespace gstcl {
namespace {

class DmaBufImporter : public Importer {
 public:
  DmaBufImporter(const ExecutionContext& execution, std::unique_ptr<Importer> fallback,
                 bool offers_pool)
      : access_(execution), fallback_(std::move(fallback)), offers_pool_(offers_pool) {}

  Ref<GstBufferPool> make_pool() const override {
    return offers_pool_ ? fallback_->make_pool() : Ref<GstBufferPool>();
  }
  GType get_meta_api() const override { return fallback_->get_meta_api(); }

  FrameAccess& select_access(GstBuffer* buffer, const Frame& frame) override {
    return access_.import_planes(buffer, frame) ? access_ : fallback_->select_access(buffer, frame);
  }

 private:
  DmaBufAccess access_;
  const std::unique_ptr<Importer> fallback_;
  const bool offers_pool_;
};

class DmaBufBackend : public MemoryBackend {
 public:
  // Only upstream can allocate dma-bufs.
  std::unique_ptr<Importer> make_importer(const ExecutionContext& execution) override {
    return std::make_unique<DmaBufImporter>(execution, make_system_importer(execution), false);
  }
  std::unique_ptr<Exporter> make_exporter(const ExecutionContext& /*execution*/) override {
    g_assert_not_reached();
  }
};

}  // namespace

MemoryType get_dmabuf_memory_type() {
  return {.caps_feature = GST_CAPS_FEATURE_MEMORY_DMABUF,
          .make_backend = [](GstElement*) -> std::unique_ptr<MemoryBackend> {
            return std::make_unique<DmaBufBackend>();
          },
          .is_external = true,
          .is_input_only = true,
          .make_alias_caps = to_drm_caps};
}

std::unique_ptr<Importer> make_dmabuf_importer(const ExecutionContext& execution,
                                               std::unique_ptr<Importer> fallback) {
  return std::make_unique<DmaBufImporter>(execution, std::move(fallback), true);
}

}  // namespace gstcl
