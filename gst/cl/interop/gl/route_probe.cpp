#include "gst/cl/interop/gl/route_probe.hpp"

#include <cstring>

#include "gst/cl/interop/gl/textures.hpp"
#include "gst/cl/memory/allocation.hpp"

namespace gstcl {
namespace {

// Larger than a GPU's tile and no multiple of it, so that a mismatch of pitch or tiling shows.
// Rows need no padding in any format.
constexpr int kWidth = 168;
constexpr int kHeight = 42;

using Bytes = std::vector<guint8>;

// Packed rows. The first and third byte of each four are equal, since OpenCL may see RGBA as BGRA.
Bytes make_pattern(const FramePlane& plane, size_t seed) {
  Bytes bytes(get_row_size(plane) * plane.layout.height);
  for (size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = (i % 4 == 2 ? i - 2 : i) * 7 % 251 + seed;
  }
  return bytes;
}

// GStreamer uploads it when the texture is next used.
Status write_for_gl(GstBuffer* buffer, const Frame& frame, const std::vector<Bytes>& planes) {
  GstVideoFrame mapped;
  if (!gst_video_frame_map(
          &mapped, frame.info, buffer,
          static_cast<GstMapFlags>(GST_MAP_WRITE | +GST_VIDEO_FRAME_MAP_FLAG_NO_REF))) {
    return gl_error("A texture cannot be mapped");
  }
  for (guint i = 0; i < frame.n_planes; ++i)
    std::memcpy(mapped.data[i], planes[i].data(), planes[i].size());
  gst_video_frame_unmap(&mapped);
  return {};
}

Status exchange_with_opencl(Queue& queue, const FramePlane& plane, Bytes& bytes, bool writes) {
  constexpr std::array<size_t, 3> kOrigin{};
  const size_t width = plane.image_channels ? plane.layout.width : get_row_size(plane);
  const std::array<size_t, 3> region{width, static_cast<size_t>(plane.layout.height), 1};
  const auto image = [&](auto call) {
    return call(queue.get_handle(), plane.memory, CL_TRUE, kOrigin.data(), region.data(), 0, 0,
                bytes.data(), 0, nullptr, nullptr);
  };
  const auto buffer = [&](auto call) {
    return call(queue.get_handle(), plane.memory, CL_TRUE, kOrigin.data(), kOrigin.data(),
                region.data(), plane.layout.stride, 0, 0, 0, bytes.data(), 0, nullptr, nullptr);
  };
  if (plane.image_channels) {
    return check_opencl(writes ? image(clEnqueueWriteImage) : image(clEnqueueReadImage),
                        "use a texture");
  }
  return check_opencl(writes ? buffer(clEnqueueWriteBufferRect) : buffer(clEnqueueReadBufferRect),
                      "use a texture");
}

Status transfer_pattern(const GlExecutionContext& execution, GstBuffer* buffer,
                        const GstVideoInfo& info, bool to_gl) {
  Frame frame = TRY(locate_planes(buffer, info));
  std::vector<Bytes> sent;
  std::vector<Bytes> received;
  for (guint i = 0; i < frame.n_planes; ++i) {
    sent.push_back(make_pattern(frame.planes[i], 2 * i + to_gl));
    received.emplace_back(sent[i].size());
  }
  if (!to_gl) TRY(write_for_gl(buffer, frame, sent));
  Queue& queue = execution.context->state.get_compute_queue();
  const auto access =
      execution.gl->make_access(execution, to_gl ? Access::kOverwrite : Access::kRead);
  Status status = access->begin(buffer, frame);
  for (guint i = 0; status && i < frame.n_planes; ++i) {
    status = exchange_with_opencl(queue, frame.planes[i], to_gl ? sent[i] : received[i], to_gl);
  }
  const Status end_status = access->end({});
  execution.releaser->drain();
  TRY(Status(status));
  TRY(Status(end_status));
  for (guint i = 0; to_gl && i < frame.n_planes; ++i) {
    TRY(in_gl(execution.gl->gl, [&] {
      return read_texture(execution.gl->gl, get_texture(buffer, i), frame.planes[i],
                          received[i].data());
    }));
  }
  TRY(queue.finish());
  if (sent != received)
    return gl_error(format_string("A test pattern is corrupted in the transfer to %s",
                                  to_gl ? "OpenGL" : "OpenCL"));
  return {};
}

}  // namespace

Status probe_route(GlExecutionContext execution, GstVideoFormat format) {
  execution.stats = std::make_shared<Stats>();
  GstVideoInfo info;
  gst_video_info_set_format(&info, format, kWidth, kHeight);
  ActivePool pool;
  TRY(pool.configure(info, [&] { return execution.gl->make_pool(); }));
  const Ref<GstBuffer> buffer = TRY(pool.acquire());
  TRY(transfer_pattern(execution, buffer.get(), info, false));
  TRY(transfer_pattern(execution, buffer.get(), info, true));
  if (execution.stats->gl_copies > 0)
    return gl_error("A test texture cannot be shared with OpenCL");
  return {};
}

}  // namespace gstcl
