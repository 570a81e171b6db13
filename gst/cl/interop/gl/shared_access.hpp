// Base classes of the two zero-copy routes, on which OpenCL uses textures in place.
#pragma once

#include "gst/cl/interop/gl/textures.hpp"
#include "gst/cl/memory/allocation.hpp"

namespace gstcl {

// The OpenCL side of a texture. It is cached in the qdata of the GstGLMemory.
struct SharedTexture : Immovable {
  SharedTexture();
  virtual ~SharedTexture();

  // Drivers can hold a file descriptor for each shared texture. Fails if the instances in this
  // process exceed a quarter of RLIMIT_NOFILE; call it on creating one, before importing.
  static Status check_descriptor_budget();

  // Null if the texture has none for this route.
  static SharedTexture* find(GstGLMemory* texture, GQuark route, const Runtime& runtime);
  static SharedTexture* attach(GstGLMemory* texture, GQuark route,
                               std::unique_ptr<SharedTexture> shared);

  std::shared_ptr<Runtime> runtime;
  GLuint id = 0;
  cl::Memory memory;
  // In bytes, if `memory` is a buffer.
  int row_pitch = 0;
};

// Falls back to a copy through host memory for a frame that cannot be shared.
class SharedAccess : public FrameAccess {
 public:
  SharedAccess(GlExecutionContext execution, Access access)
      : execution_(std::move(execution)), access_(access) {}

  const char* get_route_name() const override { return is_copying_ ? "host-copy" : "gl"; }
  Status begin(GstBuffer* buffer, Frame& frame) final;
  bool needs_event() const final { return true; }
  Status end(const Fence& kernels_done) final;

 protected:
  // These three run with the GL context current.

  // Null if OpenCL cannot use this texture in place.
  virtual SharedTexture* share(GstBuffer* buffer, guint plane) = 0;
  // Acquires the textures, and orders the compute queue's next commands after GL's.
  virtual Status acquire_textures() = 0;
  // Releases the textures. If they were written, orders GL's next commands after the kernels.
  virtual Status release_textures() = 0;

  // Blocking synchronization, for drivers without semaphores.
  void finish_gl() const;
  Status finish_opencl() const;

  const GlExecutionContext& execution() const { return execution_; }
  const GlContextRef& gl() const { return execution_.gl->gl; }
  Queue& queue() const { return execution_.context->state.get_compute_queue(); }
  bool writes() const { return access_ != Access::kRead; }
  const std::vector<GLuint>& texture_ids() const { return texture_ids_; }
  const std::vector<cl_mem>& memories() const { return memories_; }

 private:
  // These return false, or null, and leave `frame` unchanged if the textures cannot be shared.
  Result<bool> begin_shared(GstBuffer* buffer, Frame& frame);
  bool use_in_place(GstBuffer* buffer, Frame& frame);
  Result<Ref<GstBuffer>> blit(GstBuffer* buffer, Frame& frame);

  const GlExecutionContext execution_;
  const Access access_;
  std::vector<GLuint> texture_ids_;
  std::vector<cl_mem> memories_;
  GstBuffer* output_buffer_ = nullptr;
  Ref<GstBuffer> input_buffer_;
  bool is_acquired_ = false;
  ActivePool blit_pool_;
  std::unique_ptr<FrameAccess> copy_access_;
  bool is_copying_ = false;
};

}  // namespace gstcl
