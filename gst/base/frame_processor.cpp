#include "gst/base/frame_processor.hpp"

#include <algorithm>

#include "gst/base/metas.hpp"
#include "gst/cl/gstclmemory.h"
#include "gst/cl/interop/system/system_backend.hpp"
#include "gst/support/log.hpp"

namespace gstcl {
namespace {

using Goal = CandidateSelector::Goal;

constexpr int kMaxHistoryLength = 1024;

bool is_external(const PadFormat& format) {
  return get_memory_types()[format.memory_type].is_external;
}

bool has_pad(FrameProcessor::PadMask pads, guint index) { return (pads >> index & 1) != 0; }

// The part of a crop meta that lies inside the frame, unless locate_planes() applies it or it is
// empty.
std::optional<Rectangle> find_window(GstBuffer* buffer, const GstVideoInfo& info) {
  const GstVideoCropMeta* crop = gst_buffer_get_video_crop_meta(buffer);
  if (!crop || get_applied_crop(buffer, info)) return {};
  const auto clip_range = [](gint64 begin, gint64 length, gint64 size) {
    return PixelRange{static_cast<int>(std::min(begin, size)),
                      static_cast<int>(std::min(begin + length, size))};
  };
  const Rectangle window{clip_range(crop->x, crop->width, info.width),
                         clip_range(crop->y, crop->height, info.height)};
  return window[0].get_length() > 0 && window[1].get_length() > 0 ? std::optional(window)
                                                                  : std::nullopt;
}

bool has_prepared_runner(const std::pair<const FrameSet*, PassRunner*>& run) {
  return run.second && run.second->is_prepared();
}

}  // namespace

bool PadFormat::operator==(const PadFormat& other) const {
  return info.finfo && other.info.finfo && gst_video_info_is_equal(&info, &other.info) &&
         memory_type == other.memory_type && peak_luminance == other.peak_luminance &&
         is_size_requested == other.is_size_requested;
}

FrameProcessor::FrameProcessor(const ExecutionContext& execution,
                               const ElementDefinition& definition, OperationRef operation)
    : execution_(execution),
      definition_(definition),
      operation_(std::move(operation)),
      runners_(execution_) {}

// Negotiation

Status FrameProcessor::set_formats(const PadFormats& formats, const Backends& backends) {
  const DeviceProfile& profile = execution_.get_runtime().profile;
  runners_.invalidate();
  reset_history();
  // A new pixel format has to wait for the compiler anyway, so it starts at full speed.
  if (formats.input.info.finfo != input_format_.info.finfo) goal_ = Goal::kBest;
  if (!importer_ || formats.input.memory_type != input_format_.memory_type) {
    importer_ = backends[formats.input.memory_type]->make_importer(execution_);
  }
  input_format_ = formats.input;
  uses_external_memory_ = is_external(input_format_);
  std::erase_if(outputs_,
                [&](const auto& entry) { return !formats.outputs.contains(entry.first); });
  for (const auto& [index, format] : formats.outputs) {
    Output& output = outputs_[index];
    if (!output.exporter || format.memory_type != output.format.memory_type) {
      output.exporter = backends[format.memory_type]->make_exporter(execution_);
    }
    output.has_allocation &= format == output.format;
    output.format = format;
    uses_external_memory_ |= is_external(format);
  }
  update_outputs();
  for (const Frame& frame : predict_frames().frames)
    TRY(profile.check_allocation(frame.info->size, "a frame"));
  for (PassRunner* runner : TRY(get_predicted_runners())) {
    runner->request_builds(goal_, ProgramStore::Priority::kUrgent);
  }
  return {};
}

Status FrameProcessor::decide_allocation(guint pad_index, GstQuery* query) {
  Output& output = outputs_.at(pad_index);
  output.supports_crop_meta =
      gst_query_find_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, nullptr);
  output.min_buffer_count = 0;
  if (gst_query_get_n_allocation_pools(query) > 0) {
    gst_query_parse_nth_allocation_pool(query, 0, nullptr, nullptr, &output.min_buffer_count,
                                        nullptr);
  }
  TRY(output.exporter->decide_allocation(output.format.info, query));
  output.has_allocation = true;
  return {};
}

// Waiting here, not at the first frame, keeps a live source from starting late.
Status FrameProcessor::prepare() {
  for (PassRunner* runner : TRY(get_predicted_runners())) TRY(runner->prepare(goal_));
  // A controller can end passthrough at any frame.
  if (!outputs_.empty()) {
    TRY(runners_.get_runner(*operation_, predict_frames()))
        ->request_builds(Goal::kSoonest, ProgramStore::Priority::kBackground);
  }
  return {};
}

void FrameProcessor::propose_allocation(GstQuery* query) const {
  // Downstream holds the buffers that are forwarded, and settings can start that at any frame.
  guint min_count = kBuffersForOverlap;
  for (const auto& [index, output] : outputs_) {
    if (definition_.can_forward && has_input_format(output)) {
      min_count = std::max(min_count, kBuffersForOverlap + output.min_buffer_count);
    }
  }
  GstCaps* caps = nullptr;
  gboolean needs_pool = FALSE;
  GstVideoInfo info;
  gst_query_parse_allocation(query, &caps, &needs_pool);
  if (caps && gst_video_info_from_caps(&info, caps)) {
    const Ref pool = needs_pool ? importer_->make_pool() : Ref<GstBufferPool>();
    if (!pool || configure_pool(pool.get(), caps, info, kBuffersForOverlap)) {
      gst_query_add_allocation_pool(query, pool.get(), info.size, min_count, 0);
    }
  }
  for (const GType api :
       {GST_VIDEO_META_API_TYPE, GST_VIDEO_CROP_META_API_TYPE, importer_->get_meta_api()}) {
    gst_query_add_allocation_meta(query, api, nullptr);
  }
}

FrameSet FrameProcessor::predict_frames(PadMask pads) const {
  FrameSet predicted{.frames = {make_default_frame(input_format_.info)},
                     .peak_luminance = input_format_.peak_luminance};
  importer_->predict_planes(predicted.frames[0]);
  for (const auto& [index, output] : outputs_) {
    if (!has_pad(pads, index)) continue;
    output.exporter->predict_planes(
        predicted.frames.emplace_back(make_default_frame(output.format.info)));
    predicted.pads.push_back({index, output.format.is_size_requested});
  }
  return predicted;
}

Result<std::vector<PassRunner*>> FrameProcessor::get_predicted_runners() {
  PadMask computed_pads = 0;
  for (const auto& [index, output] : outputs_)
    computed_pads |= PadMask{!output.is_identity} << index;
  if (computed_pads == 0 && meta_size_ == 0) return {};
  const FrameSet predicted = predict_frames(computed_pads);
  if (!separates_fields() ||
      input_format_.info.interlace_mode != GST_VIDEO_INTERLACE_MODE_INTERLEAVED) {
    return std::vector{TRY(runners_.get_runner(*operation_, predicted))};
  }
  std::vector<PassRunner*> runners;
  for (const int parity : {0, 1}) {
    predicted.get_field(parity, fields_[0]);
    runners.push_back(TRY(runners_.get_runner(*operation_, fields_[0])));
  }
  return runners;
}

// Settings

void FrameProcessor::set_operation(OperationRef operation) {
  if (operation == operation_) return;
  operation_ = std::move(operation);
  runners_.invalidate();
  if (importer_) update_outputs();
}

bool FrameProcessor::separates_fields() const {
  return definition_.separates_fields && !operation_->is_transposing();
}

bool FrameProcessor::has_input_format(const Output& output) const {
  return gst_video_info_is_equal(&input_format_.info, &output.format.info) &&
         (output.format.memory_type == input_format_.memory_type ||
          (!is_external(output.format) && !is_external(input_format_)));
}

void FrameProcessor::update_outputs() {
  const FrameSet predicted = predict_frames();
  const StreamFormat input = predicted.describe_input();
  for (const StreamFormat& format : predicted.describe_outputs()) {
    Output& output = outputs_.at(format.pad_index);
    output.is_identity = has_input_format(output) && operation_->is_identity(format.pad_index);
    output.position_map = operation_->get_position_map(input, format);
  }
  meta_size_ = operation_->get_meta_size(input_format_.info);
  if (meta_size_ > 0) {
    meta_pool_.configure(make_allocator(execution_.context, execution_.error_reporter).get(),
                         meta_size_);
  }
}

// Frames

Status FrameProcessor::process(Ref<GstBuffer> input, GstClockTime stream_time, PadMask pads) {
  if (GST_CLOCK_TIME_IS_VALID(stream_time))
    frame_info_.time = static_cast<float>(static_cast<double>(stream_time) / GST_SECOND);
  for (auto& [index, output] : outputs_) {
    if (!output.has_allocation) pads &= ~(PadMask{1} << index);
    output.result = has_pad(pads, index) && is_empty_gap(input.get()) ? input : Ref<GstBuffer>();
  }
  if (GST_BUFFER_IS_DISCONT(input.get())) reset_history();
  if (is_empty_gap(input.get())) return {};
  const Frame frame = TRY(locate_planes(input.get(), input_format_.info));
  TRY(make_results(input, frame, pads));
  if (!frames_.pads.empty() || meta_size_ > 0) {
    const bool by_field = separates_fields() && is_interlaced(input.get(), *frame.info);
    if (std::exchange(was_by_field_, by_field) != by_field) reset_history();
    TRY(run_passes(input.get(), by_field));
    int& length = frame_info_.history_length;
    length = length < kMaxHistoryLength ? length + 1 : length - 1;
    TRY(limit_work_in_flight());
  } else {
    reset_history();
  }
  for (auto& [index, output] : outputs_) {
    if (!has_pad(pads, index)) continue;
    if (!output.result) {
      output.result = input;
      if (output.exporter->needs_download()) TRY(start_download(input.get()));
    }
    if (meta_size_ > 0) TRY(operation_->finish_frame(execution_.element, output.result.get()));
  }
  goal_ = Goal::kSoonest;
  ++execution_.stats->frames;
  return {};
}

Ref<GstBuffer> FrameProcessor::take_result(guint pad_index) {
  const auto found = outputs_.find(pad_index);
  return found == outputs_.end() ? Ref<GstBuffer>() : std::move(found->second.result);
}

bool FrameProcessor::can_forward(const Output& output, GstBuffer* input, const Frame& frame) const {
  // A new meta has positions in the cropped frame, so the crop meta must not stay beside it.
  return output.is_identity && !frames_.window && output.exporter->can_forward(input, frame) &&
         ((output.supports_crop_meta && meta_size_ == 0) || !get_applied_crop(input, *frame.info));
}

// Acquires a buffer for each output that needs computing, and lists those in `frames_`.
Status FrameProcessor::make_results(Ref<GstBuffer>& input, const Frame& frame, PadMask pads) {
  frames_.frames.assign(1, frame);
  frames_.pads.clear();
  frames_.peak_luminance = input_format_.peak_luminance;
  frames_.window = definition_.scales_crops ? find_window(input.get(), *frame.info) : std::nullopt;
  for (auto& [index, output] : outputs_) {
    if (!has_pad(pads, index)) continue;
    if (!can_forward(output, input.get(), frame)) {
      output.result = TRY(output.exporter->acquire_buffer());
      frames_.frames.push_back(TRY(locate_planes(output.result.get(), output.format.info)));
      frames_.pads.push_back({index, output.format.is_size_requested});
      const PositionMap map = frames_.window
                                  ? operation_->get_position_map(frames_.describe_input(),
                                                                 frames_.describe_outputs().back())
                                  : output.position_map;
      copy_metas(input.get(), *frame.info, output.result.get(), output.format.info, map,
                 frames_.window.has_value());
    }
    if (meta_size_ == 0) continue;
    if (!output.result) input = make_metas_writable(std::move(input));
    const Ref<GstBuffer> data = TRY(meta_pool_.acquire());
    operation_->attach_metas((output.result ? output.result : input).get(), *frame.info,
                             data.get());
    meta_memory_ = gst_buffer_peek_memory(data.get(), 0);
  }
  return {};
}

Status FrameProcessor::run_passes(GstBuffer* input, bool by_field) {
  Runtime& runtime = execution_.get_runtime();
  // What can block must stay outside of this, since other pipelines wait meanwhile.
  const auto submit = [&](const auto& work) {
    if (!runtime.profile.serializes_submission || uses_external_memory_) return work();
    runtime.serializer.submit(execution_.context.get(), std::cref(work));
  };
  FrameAccess& access = importer_->select_access(input, frames_.frames[0]);
  Status status = access.is_nonblocking() ? Status() : begin_input(access, input);
  bool is_finished = false;
  const auto try_to_finish = [&] {
    if (status && !find_runners(by_field)) return;
    if (status) status = enqueue_passes();
    // A runner whose kernel did not launch has to prepare the next candidate.
    if (status && !std::ranges::all_of(runs_, has_prepared_runner)) return;
    status = end_accesses(status);
    is_finished = true;
  };
  submit([&] {
    if (access.is_nonblocking()) status = begin_input(access, input);
    if (status) status = begin_outputs();
    try_to_finish();
  });
  while (!is_finished) {
    status = prepare_runners();
    submit(try_to_finish);
  }
  return status;
}

Status FrameProcessor::begin_access(FrameAccess& access, GstBuffer* buffer, Frame& frame) {
  accesses_.push_back(&access);
  return access.begin(buffer, frame);
}

Status FrameProcessor::begin_input(FrameAccess& access, GstBuffer* input) {
  TRY(begin_access(access, input, frames_.frames[0]));
  const char* route = access.get_route_name();
  if (execution_.stats->input_route.exchange(route) != route)
    GST_CAT_INFO_OBJECT(get_transfer_log(), execution_.element, "the input route is '%s'", route);
  return {};
}

Status FrameProcessor::begin_outputs() {
  for (size_t i = 0; i < frames_.pads.size(); ++i) {
    const Output& output = outputs_.at(frames_.pads[i].index);
    TRY(begin_access(output.exporter->get_access(), output.result.get(), frames_.frames[i + 1]));
  }
  return {};
}

// Fills `runs_`. Returns false if prepare_runners() has to complete it.
bool FrameProcessor::find_runners(bool by_field) {
  runs_.clear();
  if (!by_field) runs_.emplace_back(&frames_, runners_.find_runner(frames_));
  for (int parity = 0; by_field && parity < 2; ++parity) {
    frames_.get_field(parity, fields_.at(parity));
    runs_.emplace_back(&fields_.at(parity), runners_.find_runner(fields_.at(parity)));
  }
  return std::ranges::all_of(runs_, has_prepared_runner);
}

Status FrameProcessor::prepare_runners() {
  for (auto& [frames, runner] : runs_) {
    runner = TRY(runners_.get_runner(*operation_, *frames));
    TRY(runner->prepare(goal_));
  }
  return {};
}

Status FrameProcessor::enqueue_passes() {
  cl_mem meta = nullptr;
  if (meta_size_ > 0) {
    TRY(call_with_gerror(
        [&](GError** error) { meta = gst_cl_memory_acquire(meta_memory_, GST_MAP_WRITE, error); }));
  }
  Status status;
  for (const auto& [frames, runner] : runs_) {
    if (status) status = runner->enqueue({frames->frames, meta, frame_info_});
  }
  if (meta) gst_cl_memory_release(meta_memory_, GST_MAP_WRITE);
  return status;
}

// Ends every access that has begun, whatever `status` is, and starts the downloads.
Status FrameProcessor::end_accesses(Status status) {
  const auto keep_first_error = [&](const Status& next) {
    if (status) status = next;
  };
  const auto needs_download = [&](const FrameSet::OutputPad& pad) {
    return outputs_.at(pad.index).exporter->needs_download();
  };
  const bool needs_event =
      ++frames_without_event_ >= execution_.get_runtime().profile.frames_per_event ||
      std::ranges::any_of(frames_.pads, needs_download) ||
      std::ranges::any_of(accesses_, &FrameAccess::needs_event);
  Fence done = execution_.get_compute_queue().create_fence();
  // Without an event nothing is flushed either: whoever first needs the result does that.
  if (needs_event) {
    const Status attached = execution_.get_compute_queue().attach_event(done);
    // With no event to wait for, the buffers can be released only when the device is idle.
    if (!attached) std::ignore = execution_.context->state.finish();
    keep_first_error(attached);
  }
  for (FrameAccess* access : accesses_) keep_first_error(access->end(done));
  accesses_.clear();
  if (done.event()) {
    frames_without_event_ = 0;
    events_in_flight_.push_back(std::move(done.event));
  }
  for (const FrameSet::OutputPad& pad : frames_.pads) {
    if (status && needs_download(pad)) status = start_download(outputs_.at(pad.index).result.get());
  }
  return status;
}

Status FrameProcessor::limit_work_in_flight() {
  // On a busy machine, the thread that releases input buffers can fall behind the device.
  execution_.releaser->drain(2 * kMaxEventsInFlight);
  if (events_in_flight_.size() <= kMaxEventsInFlight) return {};
  const cl::Event oldest = std::move(events_in_flight_.front());
  events_in_flight_.pop_front();
  return wait_for_event(execution_.get_runtime(), oldest);
}

Status FrameProcessor::drain() {
  Status status = execution_.context->state.finish();
  for (const cl::Event& event : std::exchange(events_in_flight_, {})) {
    if (status) status = wait_for_event(execution_.get_runtime(), event);
  }
  execution_.releaser->drain();
  return status;
}

}  // namespace gstcl
