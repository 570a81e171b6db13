#include "gst/cl/interop/gl/gl_backend.hpp"

#include <algorithm>

#include "gst/cl/interop/gl/gl_finder.hpp"
#include "gst/cl/interop/gl/route_selection.hpp"
#include "gst/cl/interop/gl/textures.hpp"
#include "gst/cl/interop/system/system_backend.hpp"
#include "gst/cl/memory/allocation.hpp"

namespace gstcl {
namespace {

// GStreamer's GL library aborts on a format that it does not list. It stores packed YUV and 24-bit
// RGB in ways that OpenCL has no image for.
bool supports_format(GstVideoFormat format) {
  const GstVideoFormatInfo* info = gst_video_format_get_info(format);
  if (info->n_planes == 1 && (GST_VIDEO_FORMAT_INFO_IS_YUV(info) || info->pixel_stride[0] == 3))
    return false;
  const std::string_view listed = GST_GL_MEMORY_VIDEO_FORMATS_STR;
  return std::ranges::any_of(std::array{",", " ", "}"}, [&](const char* delimiter) {
    return listed.contains(std::string(" ") + info->name + delimiter);
  });
}

class GlImporter : public Importer {
 public:
  explicit GlImporter(const GlExecutionContext& execution)
      : route_(execution.gl),
        access_(route_->make_access(execution, Access::kRead)),
        fallback_(make_system_importer(execution)) {}

  Ref<GstBufferPool> make_pool() const override { return route_->make_pool(); }
  GType get_meta_api() const override { return GST_GL_SYNC_META_API_TYPE; }
  void predict_planes(Frame& frame) const override { route_->describe(frame); }

  FrameAccess& select_access(GstBuffer* buffer, const Frame& frame) override {
    return route_->can_import(buffer, frame) ? *access_ : fallback_->select_access(buffer, frame);
  }

 private:
  const GlRouteRef route_;
  const std::unique_ptr<FrameAccess> access_;
  const std::unique_ptr<Importer> fallback_;
};

class GlExporter : public Exporter {
 public:
  explicit GlExporter(const GlExecutionContext& execution)
      : route_(execution.gl), access_(route_->make_access(execution, Access::kOverwrite)) {}

  Status decide_allocation(const GstVideoInfo& info, GstQuery* /*query*/) override {
    next_buffer_ = {};
    return pool_.configure(info, [&] { return route_->make_pool(); });
  }

  void predict_planes(Frame& frame) const override { route_->describe(frame); }

  // GL may still be reading a texture that is back in the pool. Each is therefore acquired and
  // fenced one frame ahead, so that the fence has been signaled by the time it is needed.
  Result<Ref<GstBuffer>> acquire_buffer() override {
    return in_gl(route_->gl, [&]() -> Result<Ref<GstBuffer>> {
      Ref<GstBuffer> buffer = next_buffer_ ? std::move(next_buffer_) : TRY(acquire_with_fence());
      gst_gl_sync_meta_wait_cpu(gst_buffer_get_gl_sync_meta(buffer.get()), route_->gl.get());
      next_buffer_ = TRY(acquire_with_fence());
      return buffer;
    });
  }

  FrameAccess& get_access() override { return *access_; }
  bool can_forward(GstBuffer* buffer, const Frame& frame) const override {
    return route_->can_import(buffer, frame);
  }

 private:
  Result<Ref<GstBuffer>> acquire_with_fence() {
    Ref<GstBuffer> buffer = TRY(pool_.acquire());
    GstGLSyncMeta* sync = gst_buffer_get_gl_sync_meta(buffer.get());
    gst_gl_sync_meta_wait(sync, route_->gl.get());
    gst_gl_sync_meta_set_sync_point(sync, route_->gl.get());
    return buffer;
  }

  const GlRouteRef route_;
  const std::unique_ptr<FrameAccess> access_;
  ActivePool pool_;
  Ref<GstBuffer> next_buffer_;
};

class GlBackend : public MemoryBackend {
 public:
  explicit GlBackend(GstElement* element) : finder_(element) {}

  void set_context(GstContext* gst_context) override { finder_.set_context(gst_context); }
  bool answer_context_query(GstQuery* query) const override { return finder_.answer_query(query); }

  Result<bool> configure_device(ExecutionContext& execution,
                                const std::vector<cl::Device>& allowed_devices,
                                const std::vector<GstVideoFormat>& formats) override {
    if (formats == formats_ && (formats.empty() || execution.context == selected_.context))
      return false;
    selected_ =
        formats.empty()
            ? GlExecutionContext{execution}
            : TRY(select_route({execution}, TRY(finder_.find_context()), allowed_devices, formats));
    formats_ = formats;
    execution.context = selected_.context;
    execution.stats->gl_route = selected_.gl ? selected_.gl->name() : "none";
    return true;
  }

  void reset() override {
    selected_ = {};
    formats_.clear();
    finder_.reset();
  }

  std::unique_ptr<Importer> make_importer(const ExecutionContext& execution) override {
    return std::make_unique<GlImporter>(GlExecutionContext{execution, selected_.gl});
  }
  std::unique_ptr<Exporter> make_exporter(const ExecutionContext& execution) override {
    return std::make_unique<GlExporter>(GlExecutionContext{execution, selected_.gl});
  }

 private:
  GlFinder finder_;
  GlExecutionContext selected_;
  std::vector<GstVideoFormat> formats_;
};

}  // namespace

MemoryType get_gl_memory_type() {
  return {.caps_feature = GST_CAPS_FEATURE_MEMORY_GL_MEMORY,
          .make_backend = [](GstElement* element) -> std::unique_ptr<MemoryBackend> {
            return std::make_unique<GlBackend>(element);
          },
          .is_external = true,
          .supports_format = supports_format,
          .field_name = "texture-target",
          .field_value = GST_GL_TEXTURE_TARGET_2D_STR};
}

}  // namespace gstcl
