// Takes one element's frames through the device: imports them, enqueues the passes, and limits the
// work in flight. It exists from negotiation until the element stops or changes its context, and
// belongs to the streaming thread.
#pragma once

#include <deque>
#include <map>

#include "gst/base/runner_cache.hpp"
#include "gst/cl/interop/memory_backend.hpp"
#include "gst/cl/memory/allocation.hpp"

namespace gstcl {

// The negotiated caps of a pad.
struct PadFormat {
  bool operator==(const PadFormat& other) const;

  GstVideoInfo info{};
  // Indexes get_memory_types().
  size_t memory_type = 0;
  std::optional<double> peak_luminance;
  bool is_size_requested = false;
};

struct PadFormats {
  bool operator==(const PadFormats&) const = default;

  PadFormat input;
  // By pad index.
  std::map<guint, PadFormat> outputs;
};

class FrameProcessor : Immovable {
 public:
  using Backends = std::vector<std::unique_ptr<MemoryBackend>>;
  // Bit N stands for the pad with index N.
  using PadMask = guint32;

  FrameProcessor(const ExecutionContext& execution, const ElementDefinition& definition,
                 OperationRef operation);
  ~FrameProcessor() { std::ignore = drain(); }

  const ExecutionContext& get_execution() const { return execution_; }
  const std::shared_ptr<TableCache>& get_tables() const { return runners_.get_tables(); }
  // What frames are expected to look like, for the outputs in `pads`.
  FrameSet predict_frames(PadMask pads = ~PadMask()) const;

  // Negotiation calls these in this order. set_formats() starts the builds, so that those of a
  // chain of elements overlap, and prepare() waits for them.
  Status set_formats(const PadFormats& formats, const Backends& backends);
  Status decide_allocation(guint pad_index, GstQuery* query);
  Status prepare();
  void propose_allocation(GstQuery* query) const;

  void set_operation(OperationRef operation);
  // Enqueues one frame for the outputs in `pads`. It blocks only while too many are unfinished.
  Status process(Ref<GstBuffer> input, GstClockTime stream_time, PadMask pads);
  // What process() has made for a pad. Null if the pad was not in `pads`.
  Ref<GstBuffer> take_result(guint pad_index);

  // Waits until all frames are finished and all input buffers are released.
  Status drain();
  // Call after an error, since passes that run once may not have run.
  void reset_passes() { runners_.invalidate(); }
  // Keeps the next frame from depending on earlier ones.
  void reset_history() { frame_info_.history_length = 0; }

 private:
  struct Output {
    PadFormat format;
    std::unique_ptr<Exporter> exporter;
    // Downstream's part of the allocation query.
    bool has_allocation = false;
    bool supports_crop_meta = false;
    guint min_buffer_count = 0;
    // These follow from the settings.
    bool is_identity = false;
    PositionMap position_map;
    Ref<GstBuffer> result;
  };

  void update_outputs();
  bool separates_fields() const;
  bool has_input_format(const Output& output) const;
  bool can_forward(const Output& output, GstBuffer* input, const Frame& frame) const;
  Result<std::vector<PassRunner*>> get_predicted_runners();
  Status make_results(Ref<GstBuffer>& input, const Frame& frame, PadMask pads);
  Status run_passes(GstBuffer* input, bool by_field);
  Status begin_access(FrameAccess& access, GstBuffer* buffer, Frame& frame);
  Status begin_input(FrameAccess& access, GstBuffer* input);
  Status begin_outputs();
  bool find_runners(bool by_field);
  Status prepare_runners();
  Status enqueue_passes();
  Status end_accesses(Status status);
  Status limit_work_in_flight();

  const ExecutionContext execution_;
  const ElementDefinition& definition_;
  OperationRef operation_;
  RunnerCache runners_;
  PadFormat input_format_;
  std::unique_ptr<Importer> importer_;
  std::map<guint, Output> outputs_;
  bool uses_external_memory_ = false;
  CandidateSelector::Goal goal_ = CandidateSelector::Goal::kBest;
  size_t meta_size_ = 0;
  ActivePool meta_pool_;

  // Of the current frame. They are members so that their storage is reused.
  FrameSet frames_;
  std::array<FrameSet, 2> fields_;
  std::vector<std::pair<const FrameSet*, PassRunner*>> runs_;
  std::vector<FrameAccess*> accesses_;
  GstMemory* meta_memory_ = nullptr;
  FrameInfo frame_info_{};
  bool was_by_field_ = false;

  std::deque<cl::Event> events_in_flight_;
  int frames_without_event_ = 0;
};

}  // namespace gstcl
