// The interface between the base classes and one kind of memory, such as GL textures. A backend
// owns a caps feature, its pools, its context query and its imports.
#pragma once

#include <span>

#include "gst/cl/interop/execution_context.hpp"
#include "gst/cl/memory/frame.hpp"

namespace gstcl {

// Lets kernels use the memory of one frame.
class FrameAccess : Immovable {
 public:
  virtual ~FrameAccess() = default;

  // For an input: the value of `input-route` in `stats`, after begin().
  virtual const char* get_route_name() const = 0;
  // Points `frame`, as locate_planes() gave it, at memory that the compute queue can use next.
  virtual Status begin(GstBuffer* buffer, Frame& frame) = 0;
  // Whether begin() only enqueues, so that it can run while other pipelines wait to submit.
  virtual bool is_nonblocking() const { return false; }
  // Whether something outside the compute queue is going to wait for this frame's kernels.
  virtual bool needs_event() const { return true; }
  // Follows every begin(), also one that failed.
  virtual Status end(const Fence& kernels_done) = 0;
};

// The memory of a sink pad.
class Importer : Immovable {
 public:
  virtual ~Importer() = default;

  // What an allocation query gets.
  virtual Ref<GstBufferPool> make_pool() const = 0;
  virtual GType get_meta_api() const = 0;
  // Marks the planes that kernels are expected to get as images.
  virtual void predict_planes(Frame& /*frame*/) const {}
  // An import that is not possible falls back to a copy, which the element's stats count.
  virtual FrameAccess& select_access(GstBuffer* buffer, const Frame& frame) = 0;
};

// The memory of a source pad.
class Exporter : Immovable {
 public:
  virtual ~Exporter() = default;

  // `query` is downstream's answer to the allocation query.
  virtual Status decide_allocation(const GstVideoInfo& info, GstQuery* query) = 0;
  virtual void predict_planes(Frame& /*frame*/) const {}
  virtual Result<Ref<GstBuffer>> acquire_buffer() = 0;
  virtual FrameAccess& get_access() = 0;

  // Whether this input buffer's memory suits downstream as it is.
  virtual bool can_forward(GstBuffer* buffer, const Frame& frame) const = 0;
  // Whether downstream is expected to map buffers. If so, call start_download() before each push.
  virtual bool needs_download() const { return false; }
};

// Each element has an instance of every backend.
class MemoryBackend : Immovable {
 public:
  virtual ~MemoryBackend() = default;

  // GstElement::set_context, and the context query. They run on any thread.
  virtual void set_context(GstContext* /*gst_context*/) {}
  virtual bool answer_context_query(GstQuery* /*query*/) const { return false; }

  // Prepares for `formats`, which are those of the pads that use this backend, if any. It can
  // replace `execution.context` with one on any of `allowed_devices`. Returns true if earlier
  // importers and exporters have become invalid.
  virtual Result<bool> configure_device(ExecutionContext& /*execution*/,
                                        const std::vector<cl::Device>& /*allowed_devices*/,
                                        const std::vector<GstVideoFormat>& /*formats*/) {
    return false;
  }
  // Releases what configure_device() has set up.
  virtual void reset() {}

  virtual std::unique_ptr<Importer> make_importer(const ExecutionContext& execution) = 0;
  virtual std::unique_ptr<Exporter> make_exporter(const ExecutionContext& execution) = 0;
};

// What negotiation needs to know about a backend.
struct MemoryType {
  const char* caps_feature;
  std::unique_ptr<MemoryBackend> (*make_backend)(GstElement* element);
  // Whether the memory belongs to another API. A chain of our elements enters and leaves such
  // memory only at its ends, and that API's calls can block.
  bool is_external = false;
  // Null if it holds every format.
  bool (*supports_format)(GstVideoFormat format) = nullptr;
  // A string field that the caps have only with this feature.
  const char* field_name = nullptr;
  const char* field_value = nullptr;
  // Whether only sink pads take it.
  bool is_input_only = false;
  // Gives other caps for the same frames, if there are any.
  Ref<GstCaps> (*make_alias_caps)(const GstCaps* caps) = nullptr;
};

// In order of preference. Between our own elements the caps need not name OpenCL memory, so system
// memory comes first, and a `tee` can then feed ordinary elements too.
std::span<const MemoryType> get_memory_types();
// The index in get_memory_types() of the first structure of `caps`.
size_t find_memory_type(const GstCaps* caps);

}  // namespace gstcl
