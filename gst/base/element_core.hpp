// All the state of an element, which both base classes wrap: its properties, its OpenCL context,
// its memory backends and its FrameProcessor.
#pragma once

#include "gst/base/frame_processor.hpp"
#include "gst/base/settings_store.hpp"
#include "gst/cl/device/context_finder.hpp"

namespace gstcl {

class ElementCore final : SettingsStore::Stream {
 public:
  ElementCore(GstElement* element, const ElementDefinition& definition);
  ~ElementCore() override { settings.finish_writes(); }

  // Any thread can call these.

  // `device`, `device-name` and `stats`.
  static void install_common_properties(GObjectClass* object_class);
  void set_common_property(const GValue* value);
  void get_common_property(guint id, GValue* value) const;
  // Builds the kernels of a source pad that is about to be added.
  void prepare_pad(guint pad_index) const;

  // Of the first source pad, while frames flow.
  std::optional<PositionMap> get_position_map() const;

  void set_context(GstContext* gst_context);
  bool answer_context_query(GstQuery* query) const;
  bool is_started() const { return is_started_; }

  // Changes of state call these.

  Status start();
  void stop();
  void close() { context_finder_.reset(); }

  // The streaming thread calls these.

  // Call before downstream gets its caps, so that it can follow a move to another context, and
  // again afterwards, to follow downstream's move.
  Status set_formats(const PadFormats& formats);
  // Null until set_formats().
  FrameProcessor* get_processor() { return processor_ ? &*processor_ : nullptr; }
  // Applies the control sources at the time of `buffer`, and commits the settings.
  Status begin_frame(const GstSegment& segment, GstBuffer* buffer);
  // Follows begin_frame() and any negotiation. See FrameProcessor::process().
  Status process_frame(Ref<GstBuffer> input, FrameProcessor::PadMask pads) {
    return processor_->process(std::move(input), stream_time_, pads);
  }
  // Waits for all frames, and posts the error if one has failed.
  void drain();
  // Does what `event` requires for the frames in flight.
  void handle_event(const GstEvent* event);

  const ElementDefinition& definition;
  SettingsStore settings;
  ErrorReporter& get_error_reporter() const { return *execution_.error_reporter; }

 private:
  // What other threads need to prepare the passes of the running stream.
  struct StreamSnapshot {
    std::shared_ptr<Runtime> runtime;
    std::shared_ptr<TableCache> tables;
    StreamFormat input;
    std::vector<StreamFormat> outputs;
  };

  bool is_running() const override { return get_snapshot() != nullptr; }
  Status prepare_settings(const Operation& operation) const override;
  void post_warning(const Error& warning) const override;

  std::string get_selector() const;
  std::shared_ptr<const StreamSnapshot> get_snapshot() const;
  void set_snapshot(std::shared_ptr<const StreamSnapshot> snapshot);
  Status prepare_operation(const Operation& operation, std::optional<guint> added_pad = {}) const;
  Result<bool> configure_device(const PadFormats& formats);

  Worker releaser_;
  // Its context belongs to the streaming thread.
  ExecutionContext execution_;
  ContextFinder context_finder_;
  FrameProcessor::Backends backends_;
  std::vector<cl::Device> devices_;
  std::atomic<bool> is_started_ = false;

  mutable std::mutex mutex_;
  std::string selector_;
  std::shared_ptr<const StreamSnapshot> snapshot_;

  // These belong to the streaming thread.
  GstClockTime stream_time_ = GST_CLOCK_TIME_NONE;
  std::optional<PadFormats> formats_;
  std::optional<FrameProcessor> processor_;
};

// Fails unless `caps` describe a video frame.
Result<PadFormat> parse_pad_format(const GstCaps* caps);

bool is_flushing(GstPad* pad);
// GST_EVENT_IS_STICKY mixes two enumerations, which C++20 deprecates.
bool is_sticky(const GstEvent* event);

}  // namespace gstcl
