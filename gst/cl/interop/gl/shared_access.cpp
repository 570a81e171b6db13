#include "gst/cl/interop/gl/shared_access.hpp"

#include <sys/resource.h>

#include "gst/support/log.hpp"

#define GST_CAT_DEFAULT gstcl::get_transfer_log()

namespace gstcl {
namespace {

std::atomic<rlim_t> shared_texture_count = 0;

}  // namespace

SharedTexture::SharedTexture() { ++shared_texture_count; }

SharedTexture::~SharedTexture() { --shared_texture_count; }

Status SharedTexture::check_descriptor_budget() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || shared_texture_count <= limit.rlim_cur / 4)
    return {};
  return gl_error(format_string("Shared textures use a quarter of RLIMIT_NOFILE, which is %ju",
                                uintmax_t{limit.rlim_cur}));
}

SharedTexture* SharedTexture::find(GstGLMemory* texture, GQuark route, const Runtime& runtime) {
  auto* shared =
      static_cast<SharedTexture*>(gst_mini_object_get_qdata(GST_MINI_OBJECT(texture), route));
  return shared && shared->runtime.get() == &runtime ? shared : nullptr;
}

SharedTexture* SharedTexture::attach(GstGLMemory* texture, GQuark route,
                                     std::unique_ptr<SharedTexture> shared) {
  SharedTexture* attached = shared.release();
  gst_mini_object_set_qdata(GST_MINI_OBJECT(texture), route, attached,
                            [](gpointer owned) { delete static_cast<SharedTexture*>(owned); });
  return attached;
}

Status SharedAccess::begin(GstBuffer* buffer, Frame& frame) {
  if (TRY(in_gl(gl(), [&] { return begin_shared(buffer, frame); }))) return {};
  if (!copy_access_) copy_access_ = make_copy_access(execution_, access_);
  is_copying_ = true;
  return copy_access_->begin(buffer, frame);
}

Result<bool> SharedAccess::begin_shared(GstBuffer* buffer, Frame& frame) {
  if (writes()) {
    if (!use_in_place(buffer, frame)) return false;
    output_buffer_ = buffer;
  } else {
    TRY(wait_for_producer(gl(), buffer, frame.n_planes, *execution_.stats));
    input_buffer_ = use_in_place(buffer, frame) ? gstcl::share(buffer) : TRY(blit(buffer, frame));
    if (!input_buffer_) return false;
  }
  TRY(acquire_textures());
  is_acquired_ = true;
  return true;
}

bool SharedAccess::use_in_place(GstBuffer* buffer, Frame& frame) {
  texture_ids_.clear();
  memories_.clear();
  Frame shared_frame = frame;
  execution_.gl->describe(shared_frame);
  for (guint i = 0; i < frame.n_planes; ++i) {
    const SharedTexture* shared = share(buffer, i);
    if (!shared) return false;
    texture_ids_.push_back(shared->id);
    memories_.push_back(shared->memory());
    FramePlane& plane = shared_frame.planes[i];
    Layout& layout = plane.layout;
    plane.memory = shared->memory();
    layout.stride = plane.image_channels ? 1 : shared->row_pitch;
    layout.offset = gint64{layout.top} * layout.stride + gint64{layout.left} * plane.pixel_bytes;
  }
  frame = shared_frame;
  return true;
}

Result<Ref<GstBuffer>> SharedAccess::blit(GstBuffer* buffer, Frame& frame) {
  TRY(blit_pool_.configure(*frame.info, [&] { return execution_.gl->make_pool(); }));
  Ref<GstBuffer> copy = TRY(blit_pool_.acquire());
  Frame uncropped = frame;
  for (FramePlane& plane : get_planes(uncropped)) plane.layout.left = plane.layout.top = 0;
  if (!use_in_place(copy.get(), uncropped)) return Ref<GstBuffer>();
  GST_DEBUG_OBJECT(execution_.element, "blitting a texture: OpenCL cannot use upstream's in place");
  const GstGLFuncs& gl_functions = *gl()->gl_vtable;
  for (guint i = 0; i < frame.n_planes; ++i) {
    const Layout& layout = frame.planes[i].layout;
    const ReadFramebuffer source(gl(), get_texture(buffer, i));
    gl_functions.BindTexture(GL_TEXTURE_2D, get_texture(copy.get(), i)->tex_id);
    gl_functions.CopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, layout.left, layout.top, layout.width,
                                   layout.height);
    gl_functions.BindTexture(GL_TEXTURE_2D, 0);
    TRY(check_gl(gl(), "copy a texture"));
  }
  // The producer can now reuse the texture, and commands of different contexts are unordered.
  if (get_texture(buffer, 0)->mem.context != gl().get()) finish_gl();
  ++execution_.stats->gl_copies;
  frame = uncropped;
  return copy;
}

Status SharedAccess::end(const Fence& kernels_done) {
  if (std::exchange(is_copying_, false)) return copy_access_->end(kernels_done);
  Status status;
  if (std::exchange(is_acquired_, false)) {
    status = in_gl(gl(), [&]() -> Status {
      TRY(release_textures());
      return writes() ? mark_textures_written(gl(), output_buffer_) : Status();
    });
  }
  return input_buffer_ ? execution_.release_after_queue(std::move(input_buffer_), status) : status;
}

void SharedAccess::finish_gl() const { gl()->gl_vtable->Finish(); }

Status SharedAccess::finish_opencl() const { return queue().finish(); }

}  // namespace gstcl
