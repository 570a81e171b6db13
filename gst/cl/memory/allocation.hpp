// Buffer pools, and what both pads of an element need for the allocation query.
#pragma once

#include <gst/video/video.h>

#include <functional>

#include "gst/support/ref.hpp"
#include "gst/support/result.hpp"

namespace gstcl {

// Pools hand out their buffers in rotation. With this many, upstream can fill one while one is in
// transfer and kernels read a third.
inline constexpr guint kBuffersForOverlap = 3;

// Listed in an allocation query by elements that read device memory. It passes through `queue`, and
// through `tee` only if every branch lists it. It is never attached to a buffer.
GType get_device_reader_api();

// What downstream needs of the buffers that it gets. The defaults need nothing.
struct PoolRequirements {
  bool operator==(const PoolRequirements& other) const;

  guint min_size = 0;
  // Masks and bytes, as in GstAllocationParams.
  gsize alignment_mask = 0;
  gsize prefix = 0;
  gsize padding = 0;
  GstVideoAlignment video_alignment{};
};

// `query` is an answered allocation query.
PoolRequirements parse_pool_requirements(GstQuery* query);

Status configure_pool(GstBufferPool* pool, GstCaps* caps, const GstVideoInfo& info, guint min_count,
                      PoolRequirements requirements = {});

// A pool from which its owner acquires buffers.
class ActivePool : Immovable {
 public:
  ~ActivePool() { reset(); }

  // Keeps the pool if it already has frames of `info`, since pinning memory takes milliseconds.
  Status configure(const GstVideoInfo& info, const std::function<Ref<GstBufferPool>()>& make_pool,
                   const PoolRequirements& requirements = {});
  // The same for buffers of `size` bytes that are not frames.
  void configure(GstAllocator* allocator, size_t size);
  Result<Ref<GstBuffer>> acquire() const;
  void reset();

 private:
  Ref<GstBufferPool> pool_;
  GstVideoInfo info_{};
  PoolRequirements requirements_;
};

}  // namespace gstcl
