#include "gst/cl/interop/system/host_access.hpp"

#include <algorithm>

#include "gst/cl/memory/uncached_copy.hpp"
#include "gst/support/log.hpp"

#define GST_CAT_DEFAULT gstcl::get_transfer_log()

namespace gstcl {

// Keeps a buffer referenced and its planes mapped.
class MappedPlanes : Immovable {
 public:
  explicit MappedPlanes(GstBuffer* buffer) : buffer_(share(buffer)) {}
  ~MappedPlanes() {
    wrappers.clear();
    for (GstMapInfo& map : maps_) gst_buffer_unmap(buffer_.get(), &map);
  }

  Status add_plane(const FramePlane& plane) {
    const ByteRange bytes = get_byte_range(plane);
    guint index = 0;
    guint count = 0;
    gsize skip = 0;
    GstMapInfo map;
    if (!gst_buffer_find_memory(buffer_.get(), bytes.begin, bytes.size(), &index, &count, &skip) ||
        !gst_buffer_map_range(buffer_.get(), index, static_cast<gint>(count), &map, GST_MAP_READ)) {
      return Error{GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
                   "An input buffer cannot be mapped. Have upstream send system memory."};
    }
    maps_.push_back(map);
    first_pixels.push_back(map.data + skip + (plane.layout.offset - bytes.begin));
    return {};
  }

  std::vector<guint8*> first_pixels;
  std::vector<cl::Buffer> wrappers;

 private:
  const Ref<GstBuffer> buffer_;
  std::vector<GstMapInfo> maps_;
};

HostAccess::HostAccess(ExecutionContext execution)
    : execution_(std::move(execution)),
      staging_(execution_.context),
      shared_uploads_(SharedUploads::get_for_context(execution_.context.get())) {
  set_in_use(true);
}

void HostAccess::set_in_use(bool is_in_use) {
  if (std::exchange(is_in_use_, is_in_use) != is_in_use)
    shared_uploads_->add_readers(is_in_use ? 1 : -1);
}

Status HostAccess::begin(GstBuffer* buffer, Frame& frame) {
  if (execution_.get_runtime().profile.host_memory == HostMemory::kShared) {
    TRY(map_planes(buffer, frame));
    if (wrap_planes(frame)) return {};
  }
  auto storage = TRY(shared_uploads_->find_or_upload(buffer, *frame.info,
                                                     [&] { return stage_frame(buffer, frame); }));
  mapped_ = nullptr;
  TRY(staging_.begin_read(std::move(storage), frame));
  return {};
}

Status HostAccess::map_planes(GstBuffer* buffer, const Frame& frame) {
  mapped_ = std::make_shared<MappedPlanes>(buffer);
  for (guint i = 0; i < frame.n_planes; ++i) TRY(mapped_->add_plane(frame.planes[i]));
  return {};
}

bool HostAccess::wrap_planes(Frame& frame) {
  Frame wrapped = frame;
  for (guint i = 0; i < frame.n_planes; ++i) {
    FramePlane& plane = wrapped.planes[i];
    plane.layout.offset = reinterpret_cast<intptr_t>(mapped_->first_pixels[i]);
    if (!is_aligned(plane)) return false;
    plane.layout.offset = 0;
    const ByteRange bytes = get_byte_range(plane);
    // Intel's driver takes a read-only mapping, such as a camera's, only without host access.
    auto wrapper =
        create_object<cl::Buffer>("use a frame in place", execution_.get_runtime().context,
                                  CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
                                  bytes.size(), mapped_->first_pixels[i] + bytes.begin);
    if (!wrapper) return false;
    plane.memory = mapped_->wrappers.emplace_back(*std::move(wrapper))();
    plane.layout.offset = -bytes.begin;
  }
  frame = wrapped;
  return true;
}

// A driver would also copy through pinned memory, but on one thread and without overlap.
Result<std::shared_ptr<Storage>> HostAccess::stage_frame(GstBuffer* buffer, const Frame& frame) {
  GST_DEBUG_OBJECT(execution_.element, "uploading a frame: upstream does not use the offered pool");
  if (!mapped_) TRY(map_planes(buffer, frame));
  ++execution_.stats->uploads;
  return staging_.write_frame(*frame.info, [&](const Frame& staged, guint8* pixels) {
    copy_rows(frame, staged, pixels);
    return Status();
  });
}

void HostAccess::copy_rows(const Frame& from, const Frame& to, guint8* destination) {
  constexpr size_t kBytesPerThread = size_t{1} << 19;
  static const size_t thread_count =
      std::clamp<size_t>(g_get_num_processors() / 2, 1, kMaxCopyThreads);
  const size_t part_count = std::min(to.info->size / kBytesPerThread + 1, thread_count);
  const auto copy_part = [&](size_t part) {
    for (guint i = 0; i < to.n_planes; ++i) {
      const Layout& layout = to.planes[i].layout;
      const auto begin = static_cast<gint64>(layout.height * part / part_count);
      const auto end = static_cast<gint64>(layout.height * (part + 1) / part_count);
      const int stride = from.planes[i].layout.stride;
      copy_uncached(destination + layout.offset + begin * layout.stride, layout.stride,
                    mapped_->first_pixels[i] + begin * stride, stride, get_row_size(to.planes[i]),
                    end - begin);
    }
  };
  for (size_t part = 1; part < part_count; ++part) {
    copiers_.at(part - 1).post([&copy_part, part] { copy_part(part); });
  }
  copy_part(0);
  for (size_t part = 1; part < part_count; ++part) copiers_.at(part - 1).drain();
}

Status HostAccess::end(const Fence& kernels_done) {
  staging_.end_read(kernels_done);
  if (mapped_) execution_.release_after(kernels_done.event, std::move(mapped_));
  return {};
}

}  // namespace gstcl
