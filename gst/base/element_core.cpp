#include "gst/base/element_core.hpp"

#include <algorithm>

#include "gst/cl/device/device_selection.hpp"
#include "gst/cl/interop/dmabuf/drm_caps.hpp"
#include "gst/color/colorimetry.hpp"
#include "gst/color/light_conversion.hpp"

namespace gstcl {
namespace {

enum CommonProperty : guint { kDevice = 1, kDeviceName, kStats };

// A controller sets properties between two frames, so their passes are prepared by the next frame.
thread_local bool is_applying_controllers = false;

}  // namespace

ElementCore::ElementCore(GstElement* element, const ElementDefinition& definition)
    : definition(definition),
      settings(definition.default_operation, *this),
      execution_{element,
                 {},
                 std::make_shared<Stats>(),
                 std::make_shared<ErrorReporter>(element),
                 &releaser_},
      context_finder_(element),
      selector_(get_default_selector()) {
  for (const MemoryType& type : get_memory_types()) backends_.push_back(type.make_backend(element));
}

// Properties

void ElementCore::install_common_properties(GObjectClass* object_class) {
  constexpr auto kReadOnly = static_cast<GParamFlags>(G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property(
      object_class, kDevice,
      g_param_spec_string(
          "device", "Device",
          "The OpenCL device: auto (the GL context's GPU, else the best GPU, else a CPU), gpu, "
          "cpu, an index, or part of a name. GST_CL_DEVICE sets the default",
          "auto",
          static_cast<GParamFlags>(kReadOnly | G_PARAM_WRITABLE | GST_PARAM_MUTABLE_READY)));
  g_object_class_install_property(
      object_class, kDeviceName,
      g_param_spec_string("device-name", "Device name", "The device in use, once started", nullptr,
                          kReadOnly));
  g_object_class_install_property(
      object_class, kStats,
      g_param_spec_boxed("stats", "Statistics",
                         "Since the last start: frames; the whole-frame uploads, downloads and "
                         "gl-copies that this element caused; and its input-route and gl-route",
                         GST_TYPE_STRUCTURE, kReadOnly));
}

void ElementCore::set_common_property(const GValue* value) {
  const char* selector = g_value_get_string(value);
  const std::lock_guard lock(mutex_);
  selector_ = selector && *selector ? selector : get_default_selector();
}

void ElementCore::get_common_property(guint id, GValue* value) const {
  if (id == kDevice) {
    g_value_set_string(value, get_selector().c_str());
  } else if (id == kStats) {
    g_value_take_boxed(value, execution_.stats->to_structure());
  } else if (const ContextRef context = context_finder_.get_context()) {
    g_value_set_string(value, gst_cl_context_get_device_name(context.get()));
  }
}

std::string ElementCore::get_selector() const {
  const std::lock_guard lock(mutex_);
  return selector_;
}

void ElementCore::post_warning(const Error& warning) const {
  post_message(execution_.element, GST_MESSAGE_WARNING, warning);
}

Status ElementCore::prepare_settings(const Operation& operation) const {
  return is_applying_controllers ? Status() : prepare_operation(operation);
}

void ElementCore::prepare_pad(guint pad_index) const {
  std::ignore = prepare_operation(*settings.get_pending(), pad_index);
}

// The programs and tables stay cached, so the streaming thread finds them ready.
Status ElementCore::prepare_operation(const Operation& operation,
                                      std::optional<guint> added_pad) const {
  const std::shared_ptr snapshot = get_snapshot();
  if (!snapshot) return {};
  const StreamFormat& input = snapshot->input;
  std::vector outputs = snapshot->outputs;
  if (added_pad && !std::ranges::contains(outputs, *added_pad, &StreamFormat::pad_index)) {
    outputs.emplace_back(make_default_frame(input.info), input.planes[0].buffer).pad_index =
        *added_pad;
    std::ranges::sort(outputs, {}, &StreamFormat::pad_index);
  }
  if (outputs.empty()) return {};
  const auto prepare_passes = [&](bool is_size_requested) -> Status {
    for (StreamFormat& output : outputs) {
      const auto predict_size = [&](Axis axis, int input_size, int current_size) {
        const SizeRange range = operation.get_output_range(output.pad_index, axis, input_size);
        return std::clamp(current_size, range.min, range.max);
      };
      const int width = predict_size(kWidth, input.info.width, output.info.width);
      const int height = predict_size(kHeight, input.info.height, output.info.height);
      // Such a size fails negotiation.
      if (std::max(width, height) > kMaxDimension) return {};
      output = output.with_size(width, height);
      output.is_size_requested = is_size_requested;
    }
    const PassList list =
        TRY(operation.configure_passes(input, outputs, snapshot->runtime->profile));
    for (const PassList::Table& table : list.tables) TRY(snapshot->tables->get_buffer(table));
    for (const Pass& pass : list.passes) {
      TRY(CandidateSelector(pass, *snapshot->runtime).select(CandidateSelector::Goal::kSoonest));
    }
    return {};
  };
  // Only the next negotiation decides whether the size is the default one, which has other kernels.
  if (definition.reshapes) TRY(prepare_passes(true));
  return prepare_passes(false);
}

std::optional<PositionMap> ElementCore::get_position_map() const {
  const std::shared_ptr snapshot = get_snapshot();
  if (!snapshot || snapshot->outputs.empty()) return {};
  return settings.get_committed()->get_position_map(snapshot->input, snapshot->outputs[0]);
}

std::shared_ptr<const ElementCore::StreamSnapshot> ElementCore::get_snapshot() const {
  const std::lock_guard lock(mutex_);
  return snapshot_;
}

void ElementCore::set_snapshot(std::shared_ptr<const StreamSnapshot> snapshot) {
  const std::lock_guard lock(mutex_);
  snapshot_.swap(snapshot);
}

// Contexts

void ElementCore::set_context(GstContext* gst_context) {
  context_finder_.set_context(gst_context);
  for (const auto& backend : backends_) backend->set_context(gst_context);
}

bool ElementCore::answer_context_query(GstQuery* query) const {
  const auto answers = [&](const auto& backend) { return backend->answer_context_query(query); };
  return GST_QUERY_TYPE(query) == GST_QUERY_CONTEXT &&
         (context_finder_.answer_query(query) || std::ranges::any_of(backends_, answers));
}

Status ElementCore::start() {
  execution_.stats->reset();
  TRY(settings.commit());
  devices_ = TRY(find_devices(get_selector()));
  TRY(context_finder_.find_context(devices_));
  is_started_ = true;
  g_object_notify(G_OBJECT(execution_.element), "device-name");
  return {};
}

void ElementCore::stop() {
  is_started_ = false;
  set_snapshot(nullptr);
  settings.finish_writes();
  execution_.stats->detach_device_value();
  processor_.reset();
  formats_.reset();
  for (const auto& backend : backends_) backend->reset();
  execution_.context = {};
}

// Returns whether the context or a backend has changed.
Result<bool> ElementCore::configure_device(const PadFormats& formats) {
  context_finder_.follow_backend_context(devices_);
  const ContextRef found = context_finder_.get_context();
  bool has_changed = std::exchange(execution_.context, found) != found;
  const bool can_move = found->state.origin == Context::Origin::kAutomatic;
  for (size_t type = 0; type < backends_.size(); ++type) {
    std::vector<GstVideoFormat> used_formats;
    const auto add_format = [&](const PadFormat& pad) {
      if (pad.memory_type == type && !std::ranges::contains(used_formats, pad.info.finfo->format)) {
        used_formats.push_back(pad.info.finfo->format);
      }
    };
    add_format(formats.input);
    for (const auto& [index, output] : formats.outputs) add_format(output);
    has_changed |= TRY(backends_[type]->configure_device(
        execution_, can_move ? devices_ : std::vector<cl::Device>(), used_formats));
  }
  if (execution_.context != found) {
    execution_.context->state.origin = Context::Origin::kBackend;
    context_finder_.announce_context(execution_.context);
  }
  return has_changed;
}

// Frames

Status ElementCore::set_formats(const PadFormats& formats) {
  if (TRY(configure_device(formats)) || !processor_) {
    formats_.reset();
    processor_.emplace(execution_, definition, settings.get_committed());
  }
  if (formats_ == formats) return {};
  formats_.reset();
  TRY(processor_->set_formats(formats, backends_));
  formats_ = formats;
  const FrameSet frames = processor_->predict_frames();
  set_snapshot(std::make_shared<StreamSnapshot>(execution_.context->state.get_shared_runtime(),
                                                processor_->get_tables(), frames.describe_input(),
                                                frames.describe_outputs()));
  return {};
}

Status ElementCore::begin_frame(const GstSegment& segment, GstBuffer* buffer) {
  stream_time_ = segment.format == GST_FORMAT_TIME
                     ? gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer))
                     : GST_CLOCK_TIME_NONE;
  if (GST_CLOCK_TIME_IS_VALID(stream_time_)) {
    is_applying_controllers = true;
    gst_object_sync_values(GST_OBJECT(execution_.element), stream_time_);
    is_applying_controllers = false;
  }
  TRY(settings.commit());
  if (processor_) processor_->set_operation(settings.get_committed());
  return {};
}

void ElementCore::drain() {
  if (processor_) get_error_reporter().check_result(processor_->drain());
}

void ElementCore::handle_event(const GstEvent* event) {
  // A failure of the last frames must reach the bus before the end of the stream does.
  if (event->type == GST_EVENT_EOS) drain();
  if (event->type != GST_EVENT_FLUSH_STOP) return;
  if (processor_ && (!processor_->drain() || get_error_reporter().has_error()))
    processor_->reset_passes();
  if (processor_) processor_->reset_history();
  get_error_reporter().reset();
}

Result<PadFormat> parse_pad_format(const GstCaps* caps) {
  if (const std::optional<GstVideoInfo> info = parse_video_info(to_plain_caps(caps).get())) {
    return PadFormat{*info, find_memory_type(caps), parse_peak_luminance(caps)};
  }
  return Error{GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
               "The caps do not describe a video frame."};
}

bool is_flushing(GstPad* pad) {
  GST_OBJECT_LOCK(pad);
  const bool has_flag = GST_PAD_IS_FLUSHING(pad);
  GST_OBJECT_UNLOCK(pad);
  return has_flag;
}

bool is_sticky(const GstEvent* event) {
  return (gst_event_type_get_flags(event->type) & GST_EVENT_TYPE_STICKY) != 0;
}

}  // namespace gstcl
