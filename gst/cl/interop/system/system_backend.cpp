#include "gst/cl/interop/system/system_backend.hpp"

#include "gst/cl/gstclmemory.h"
#include "gst/cl/interop/dmabuf/dmabuf_backend.hpp"
#include "gst/cl/interop/system/device_access.hpp"
#include "gst/cl/interop/system/host_access.hpp"
#include "gst/cl/memory/allocation.hpp"

namespace gstcl {
namespace {

class SystemImporter : public Importer {
 public:
  explicit SystemImporter(const ExecutionContext& execution)
      : execution_(execution), device_access_(execution, Access::kRead), host_access_(execution) {}

  Ref<GstBufferPool> make_pool() const override {
    return gstcl::make_pool(execution_.context, execution_.error_reporter);
  }
  GType get_meta_api() const override { return get_device_reader_api(); }

  FrameAccess& select_access(GstBuffer* buffer, const Frame& frame) override {
    const bool is_on_device = device_access_.can_import(buffer, frame);
    host_access_.set_in_use(!is_on_device);
    if (is_on_device) return device_access_;
    return host_access_;
  }

 private:
  const ExecutionContext execution_;
  DeviceAccess device_access_;
  HostAccess host_access_;
};

class SystemExporter : public Exporter {
 public:
  SystemExporter(const ExecutionContext& execution, bool is_system_memory)
      : execution_(execution),
        is_system_memory_(is_system_memory),
        access_(execution, Access::kOverwrite) {}

  Status decide_allocation(const GstVideoInfo& info, GstQuery* query) override {
    const auto has_api = [&](GType api) {
      return gst_query_find_allocation_meta(query, api, nullptr);
    };
    needs_download_ = is_system_memory_ && !has_api(get_device_reader_api());
    supports_video_meta_ = has_api(GST_VIDEO_META_API_TYPE);
    return pool_.configure(
        info, [&] { return make_pool(execution_.context, execution_.error_reporter); },
        parse_pool_requirements(query));
  }

  Result<Ref<GstBuffer>> acquire_buffer() override { return pool_.acquire(); }
  FrameAccess& get_access() override { return access_; }

  bool can_forward(GstBuffer* buffer, const Frame& frame) const override {
    return (supports_video_meta_ || has_default_layout(frame)) &&
           (is_system_memory_ || access_.can_import(buffer, frame));
  }
  bool needs_download() const override { return needs_download_; }

 private:
  const ExecutionContext execution_;
  const bool is_system_memory_;
  DeviceAccess access_;
  ActivePool pool_;
  bool needs_download_ = true;
  bool supports_video_meta_ = false;
};

template <bool kIsSystemMemory>
class SystemBackend : public MemoryBackend {
 public:
  static std::unique_ptr<MemoryBackend> create(GstElement* /*element*/) {
    return std::make_unique<SystemBackend>();
  }

  std::unique_ptr<Importer> make_importer(const ExecutionContext& execution) override {
    return make_dmabuf_importer(execution, make_system_importer(execution));
  }
  std::unique_ptr<Exporter> make_exporter(const ExecutionContext& execution) override {
    return std::make_unique<SystemExporter>(execution, kIsSystemMemory);
  }
};

}  // namespace

MemoryType get_system_memory_type() {
  return {GST_CAPS_FEATURE_MEMORY_SYSTEM_MEMORY, SystemBackend<true>::create};
}

MemoryType get_opencl_memory_type() {
  return {GST_CAPS_FEATURE_MEMORY_CL_MEMORY, SystemBackend<false>::create};
}

std::unique_ptr<Importer> make_system_importer(const ExecutionContext& execution) {
  return std::make_unique<SystemImporter>(execution);
}

Status start_download(GstBuffer* buffer) {
  for (guint i = 0; i < gst_buffer_n_memory(buffer); ++i) {
    if (const auto storage = get_storage(gst_buffer_peek_memory(buffer, i))) {
      TRY(storage->start_download("no OpenCL element follows"));
    }
  }
  return {};
}

}  // namespace gstcl
