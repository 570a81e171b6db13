// The route on which a texture and an OpenCL object are one allocation.
#include "gst/cl/interop/gl/external_pool.hpp"

namespace gstcl {
namespace {

class ExternalAccess : public SharedAccess {
 public:
  ExternalAccess(const GlExecutionContext& execution, Access access, ExternalDriversRef drivers)
      : SharedAccess(execution, access), drivers_(std::move(drivers)) {}

 private:
  SharedTexture* share(GstBuffer* buffer, guint plane) override {
    return SharedTexture::find(get_texture(buffer, plane), ExternalTexture::quark(),
                               *drivers_->runtime);
  }

  Status acquire_textures() override {
    if (!writes()) {
      if (ExternalSemaphore* semaphore = get_next_semaphore()) {
        TRY(semaphore->order_gl_before_opencl(texture_ids(), queue()));
      } else {
        finish_gl();
      }
    }
    return transfer_ownership(drivers_->acquire);
  }

  Status release_textures() override {
    TRY(transfer_ownership(drivers_->release));
    if (!writes()) return {};
    ExternalSemaphore* semaphore = get_next_semaphore();
    return semaphore ? semaphore->order_opencl_before_gl(texture_ids(), queue()) : finish_opencl();
  }

  Status transfer_ownership(decltype(ExternalDrivers::acquire) call) const {
    if (!call) return {};
    return check_opencl(
        call(queue().get_handle(), memories().size(), memories().data(), 0, nullptr, nullptr),
        "acquire or release a texture");
  }

  // Null if the drivers have no semaphores, or the import fails for lack of file descriptors.
  ExternalSemaphore* get_next_semaphore() {
    if (!drivers_->has_semaphores) return nullptr;
    auto& semaphore = semaphores_.at(semaphore_index_++ % semaphores_.size());
    if (!semaphore) {
      auto imported = std::make_unique<ExternalSemaphore>(drivers_);
      if (imported->import()) semaphore = std::move(imported);
    }
    return semaphore.get();
  }

  const ExternalDriversRef drivers_;
  // A binary semaphore must be waited on before it is signalled again.
  std::array<std::unique_ptr<ExternalSemaphore>, kMaxEventsInFlight + 2> semaphores_;
  size_t semaphore_index_ = 0;
};

class ExternalRoute : public GlRoute {
 public:
  explicit ExternalRoute(ExternalDriversRef drivers)
      : GlRoute(drivers->gl), drivers_(std::move(drivers)) {}

  const char* name() const override { return "external-memory"; }
  bool uses_images() const override { return !drivers_->vulkan->is_software(); }
  Ref<GstBufferPool> make_pool() override { return make_external_pool(drivers_); }
  std::unique_ptr<FrameAccess> make_access(const GlExecutionContext& execution,
                                           Access access) override {
    return std::make_unique<ExternalAccess>(execution, access, drivers_);
  }

 private:
  const ExternalDriversRef drivers_;
};

}  // namespace

Result<GlRouteRef> open_external_memory_route(const GlContextRef& gl, const ContextRef& context) {
  return GlRouteRef(std::make_shared<ExternalRoute>(
      TRY(ExternalDrivers::load(gl, context->state.get_shared_runtime()))));
}

}  // namespace gstcl
