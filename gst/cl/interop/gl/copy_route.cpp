// The route through host memory, which needs no extension.
#include "gst/cl/interop/gl/textures.hpp"
#include "gst/cl/memory/staging.hpp"
#include "gst/support/log.hpp"

#define GST_CAT_DEFAULT gstcl::get_transfer_log()

namespace gstcl {
namespace {

class TextureDownload : public FrameAccess {
 public:
  explicit TextureDownload(const GlExecutionContext& execution)
      : execution_(execution), staging_(execution.context) {}

  const char* get_route_name() const override { return "host-copy"; }
  Status begin(GstBuffer* buffer, Frame& frame) override {
    GST_DEBUG_OBJECT(execution_.element, "reading a texture into host memory");
    const GlContextRef& gl = execution_.gl->gl;
    const auto read_textures = [&](const Frame& staged, guint8* pixels) {
      return in_gl(gl, [&]() -> Status {
        TRY(wait_for_producer(gl, buffer, frame.n_planes, *execution_.stats));
        for (guint i = 0; i < frame.n_planes; ++i) {
          TRY(read_texture(gl, get_texture(buffer, i), frame.planes[i],
                           pixels + staged.planes[i].layout.offset));
        }
        return {};
      });
    };
    auto storage = TRY(staging_.write_frame(*frame.info, read_textures));
    if (TRY(staging_.begin_read(std::move(storage), frame))) ++execution_.stats->uploads;
    ++execution_.stats->gl_copies;
    return {};
  }

  Status end(const Fence& kernels_done) override {
    staging_.end_read(kernels_done);
    return {};
  }

 private:
  const GlExecutionContext execution_;
  Staging staging_;
};

class TextureUpload : public FrameAccess {
 public:
  explicit TextureUpload(const GlExecutionContext& execution)
      : execution_(execution), staging_(execution.context) {}

  const char* get_route_name() const override { return "host-copy"; }
  Status begin(GstBuffer* buffer, Frame& frame) override {
    auto storage = TRY(staging_.get_next(frame.info->size));
    cl_mem memory = TRY(storage->begin_device_access(Access::kOverwrite)).memory;
    frame = make_default_frame(*frame.info);
    for (FramePlane& plane : get_planes(frame)) plane.memory = memory;
    staged_ = std::move(storage);
    buffer_ = buffer;
    frame_ = frame;
    return {};
  }

  Status end(const Fence& kernels_done) override {
    const auto storage = std::exchange(staged_, nullptr);
    if (!storage) return {};
    storage->end_device_access(Access::kOverwrite, kernels_done, execution_.stats);
    const guint8* pixels = TRY(storage->begin_host_access(Access::kRead));
    GST_DEBUG_OBJECT(execution_.element, "writing a texture from host memory");
    ++execution_.stats->gl_copies;
    Status status = in_gl(execution_.gl->gl, [&] { return write_textures(pixels); });
    storage->end_host_access(Access::kRead);
    return status;
  }

 private:
  Status write_textures(const guint8* pixels) {
    const GlContextRef& gl = execution_.gl->gl;
    const GstGLFuncs& gl_functions = *gl->gl_vtable;
    use_default_strides(gl);
    for (guint i = 0; i < frame_.n_planes; ++i) {
      const GstGLMemory* texture = get_texture(buffer_, i);
      const Layout& layout = frame_.planes[i].layout;
      GstGLFormat format{};
      guint type = 0;
      gst_gl_format_type_from_sized_gl_format(texture->tex_format, &format, &type);
      gl_functions.BindTexture(GL_TEXTURE_2D, texture->tex_id);
      gl_functions.TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, layout.width, layout.height, format, type,
                                 pixels + layout.offset);
    }
    gl_functions.BindTexture(GL_TEXTURE_2D, 0);
    return mark_textures_written(gl, buffer_);
  }

  const GlExecutionContext execution_;
  Staging staging_;
  std::shared_ptr<Storage> staged_;
  GstBuffer* buffer_ = nullptr;
  Frame frame_{};
};

class CopyRoute : public GlRoute {
 public:
  using GlRoute::GlRoute;

  const char* name() const override { return "copy"; }
  bool uses_images() const override { return false; }

  std::unique_ptr<FrameAccess> make_access(const GlExecutionContext& execution,
                                           Access access) override {
    return make_copy_access(execution, access);
  }
};

}  // namespace

std::unique_ptr<FrameAccess> make_copy_access(const GlExecutionContext& execution, Access access) {
  if (access == Access::kRead) return std::make_unique<TextureDownload>(execution);
  return std::make_unique<TextureUpload>(execution);
}

GlRouteRef open_copy_route(const GlContextRef& gl) { return std::make_shared<CopyRoute>(gl); }

}  // namespace gstcl
