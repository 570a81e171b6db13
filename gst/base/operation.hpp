// What the base classes know of an element: its description, and a snapshot of its settings that
// can describe its work. element.hpp derives both from an element's static functions.
#pragma once

#include "gst/base/pass_list.hpp"
#include "gst/base/position_map.hpp"
#include "gst/base/properties.hpp"
#include "gst/base/sizing.hpp"

namespace gstcl {

// Once it is shared, it never changes, so any thread can call it.
class Operation {
 public:
  virtual ~Operation() = default;
  virtual std::shared_ptr<Operation> clone() const = 0;

  // Fails if the values of two properties conflict.
  virtual Status validate() const = 0;

  // Describes the work on one frame or field. `outputs` are those that need computing, by rising
  // pad index. They are empty only if the element attaches a meta to a frame that it forwards.
  virtual Result<PassList> configure_passes(const StreamFormat& input,
                                            std::span<const StreamFormat> outputs,
                                            const DeviceProfile& profile) const = 0;

  // The lengths that a dimension of an output can have. They must not decrease as `input` grows.
  virtual SizeRange get_output_range(guint pad_index, Axis axis, int input) const = 0;
  // The colorimetry of the result, unless the element converts to what downstream asks for.
  virtual GstVideoColorimetry get_output_colorimetry(const GstVideoInfo& input) const = 0;
  // Whether rows become columns. An interlaced frame is then processed whole.
  virtual bool is_transposing() const = 0;
  // Whether the passes apply the orientation tag, so that downstream must not.
  virtual bool applies_orientation_tag() const = 0;
  // Where a position of the input lies in an output.
  virtual PositionMap get_position_map(const StreamFormat& input,
                                       const StreamFormat& output) const = 0;
  // Whether the passes would copy the frame to this output, if the caps are the same.
  virtual bool is_identity(guint pad_index) const = 0;

  // With request pads: whether frames are dropped, instead of refused, while no pad is linked.
  virtual bool allows_not_linked() const = 0;

  // For an element that analyzes frames: the size of the buffer that its passes fill, or else 0.
  virtual size_t get_meta_size(const GstVideoInfo& info) const = 0;
  // Adds a meta for that buffer to the writable `frame`, before the passes run.
  virtual void attach_metas(GstBuffer* frame, const GstVideoInfo& info, GstBuffer* data) const = 0;
  // Runs after they are enqueued. Waiting here delays no other pipeline.
  virtual Status finish_frame(GstElement* element, GstBuffer* frame) const = 0;

  // Gives the value of the stream's image-orientation tag.
  virtual void set_tag_orientation(GstVideoOrientationMethod orientation) = 0;
};

using OperationRef = std::shared_ptr<const Operation>;

struct ElementInfo {
  const char* name;
  const char* type_name;
  const char* long_name;
  const char* classification;
  const char* description;
  // False to process an interlaced frame whole.
  bool separates_fields = true;
  // Whether it can change the format, matrix, range and chroma siting.
  bool converts = false;
  // Whether it can also convert to any transfer function and primaries.
  bool converts_colors = false;
  // Whether it can change the picture's shape, and so its pixel aspect ratio.
  bool reshapes = false;
  // Whether it resizes the area of any crop meta, as StreamFormat::window.
  bool scales_crops = false;
  // If not 0, the element has this many request pads src_0, src_1, ... instead of the pad src.
  guint request_pad_count = 0;
};

struct ElementDefinition : ElementInfo {
  bool resizes;
  // Whether any settings let it forward its input buffers.
  bool can_forward;
  // Whether it implements GstVideoDirection.
  bool rotates;
  std::vector<Property<Operation>> properties;
  OperationRef default_operation;
};

}  // namespace gstcl
