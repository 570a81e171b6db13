// GstCLFilter, the base class of elements with one source pad: connects GstBaseTransform to an
// ElementCore.
#include <gst/base/gstbasetransform.h>

#include "gst/base/caps_query.hpp"
#include "gst/base/element.hpp"
#include "gst/base/element_type.hpp"
#include "gst/base/format_selection.hpp"
#include "gst/base/metas.hpp"
#include "gst/base/orientation_tag.hpp"
#include "gst/cl/interop/dmabuf/drm_caps.hpp"
#include "gst/color/colorimetry.hpp"

namespace gstcl {
namespace {

class Filter {
 public:
  Filter(GstBaseTransform* self, const ElementDefinition& definition)
      : core(GST_ELEMENT(self), definition), self_(self) {
    gst_base_transform_set_qos_enabled(self, TRUE);
  }

  void reset() {
    const std::lock_guard lock(commit_mutex_);
    are_settings_fixed_ = false;
    is_prepared_ = false;
  }

  Ref<GstCaps> transform_caps(GstPadDirection direction, GstCaps* caps) {
    Ref other =
        remove_separated_views(transform_formats(direction, caps, core.definition.converts));
    if (core.definition.resizes)
      other = make_size_rule(get_operation()).transform(direction, other.get());
    return in_any_memory(direction == GST_PAD_SINK ? GST_PAD_SRC : GST_PAD_SINK, other.get());
  }

  void query_caps(GstPadDirection direction, GstQuery* query) {
    const bool is_sink = direction == GST_PAD_SINK;
    GstPad* pad = is_sink ? self_->sinkpad : self_->srcpad;
    GstPad* other_pad = is_sink ? self_->srcpad : self_->sinkpad;
    const Ref peer_caps(gst_pad_peer_query_caps(other_pad, nullptr));
    // With a fixed ratio, a scaler upstream would take the passthrough sizes for a request.
    const bool prefers_passthrough = !is_sink || !has_fixed_ratio();
    const Ref possible = caps_caches_.at(is_sink).get_caps(peer_caps, get_operation(), [&] {
      const Ref usable =
          intersect_caps(peer_caps.get(), Ref(gst_pad_get_pad_template_caps(other_pad)).get());
      const Ref supported(gst_pad_get_pad_template_caps(pad));
      Ref result = intersect_caps(transform_caps(GST_PAD_DIRECTION(other_pad), usable.get()).get(),
                                  supported.get());
      if (!prefers_passthrough) return result;
      Ref passthrough = intersect_caps(usable.get(), result.get());
      return Ref(gst_caps_merge(passthrough.release(), result.release()));
    });
    if (is_sink && core.is_started() && gst_caps_is_empty(possible.get()))
      explain_refused_size(other_pad, peer_caps.get());
    answer_caps_query(query, possible.get(), !prefers_passthrough);
  }

  Ref<GstCaps> fixate_output(GstCaps* input, GstCaps* candidates) {
    const std::optional<GstVideoInfo> info = parse_video_info(input);
    if (!info) return Ref(gst_caps_new_empty());
    const OperationRef operation = get_operation();
    const SizeRule rule = make_size_rule(operation);
    g_autoptr(GstStructure) input_structure = gst_structure_copy(gst_caps_get_structure(input, 0));
    if (operation->is_transposing()) transpose_size(input_structure);
    negotiated_input_ = *info;
    negotiated_constraints_ = get_constraints(*operation);
    Ref chosen = choose_format(input, choose_memory(self_->srcpad, candidates).get(),
                               {core.definition.converts, core.definition.converts_colors,
                                operation->get_output_colorimetry(*info)});
    if (gst_caps_is_empty(chosen.get())) {
      post_message(self_, GST_MESSAGE_WARNING, make_color_mismatch_error(input));
      return chosen;
    }
    // Ignore the order of downstream's sizes: a scaler lists its passthrough size first.
    if (has_fixed_ratio()) chosen = rule.prefer(input_structure, chosen.get());
    GstCaps* output = gst_caps_make_writable(gst_caps_truncate(chosen.release()));
    is_size_requested_ =
        core.definition.resizes && !rule.fixate(input_structure, gst_caps_get_structure(output, 0));
    return Ref(gst_caps_fixate(output));
  }

  // One negotiation calls several functions, which must all see the same settings.
  bool negotiate_with_fixed_settings(const std::function<bool()>& negotiate) {
    std::unique_lock lock(commit_mutex_);
    if (!are_settings_fixed_) std::ignore = core.settings.commit();
    const bool were_fixed = std::exchange(are_settings_fixed_, true);
    lock.unlock();
    if (negotiate()) return true;
    lock.lock();
    are_settings_fixed_ = were_fixed;
    lock.unlock();
    explain_refused_size(self_->srcpad, Ref(gst_pad_peer_query_caps(self_->srcpad, nullptr)).get());
    return false;
  }

  Status set_caps(GstCaps* input, GstCaps* output) {
    is_prepared_ = false;
    formats_ = {TRY(parse_pad_format(input)), {{0, TRY(parse_pad_format(output))}}};
    return set_formats();
  }

  Status decide_allocation(GstQuery* query) {
    is_prepared_ = false;
    TRY(set_formats());
    TRY(core.get_processor()->decide_allocation(0, query));
    TRY(core.get_processor()->prepare());
    is_prepared_ = true;
    return {};
  }

  Status begin_frame(GstBuffer* buffer) {
    TRY(core.begin_frame(self_->segment, buffer));
    const OperationRef operation = core.settings.get_committed();
    if (negotiated_input_.finfo &&
        std::exchange(checked_operation_, operation).lock() != operation &&
        get_constraints(*operation) != negotiated_constraints_) {
      gst_base_transform_reconfigure_src(self_);
    }
    return {};
  }

  GstFlowReturn process(Ref<GstBuffer> input, GstBuffer** output) {
    if (core.get_error_reporter().has_error()) return GST_FLOW_ERROR;
    if (!is_prepared_) return GST_FLOW_NOT_NEGOTIATED;
    const Status status = core.process_frame(std::move(input), 1);
    Ref result = core.get_processor()->take_result(0);
    if (!core.get_error_reporter().check_result(status)) return GST_FLOW_ERROR;
    *output = result.release();
    return GST_FLOW_OK;
  }

  ElementCore core;

 private:
  // Once frames flow, settings change only between them. An invalid one is reported there too.
  OperationRef get_operation() {
    const std::lock_guard lock(commit_mutex_);
    if (!are_settings_fixed_) std::ignore = core.settings.commit();
    return core.settings.get_committed();
  }

  // Settings that differ in these need a new negotiation.
  struct Constraints {
    bool operator==(const Constraints&) const = default;

    std::array<SizeRange, 2> size_ranges;
    bool is_transposing;
    std::array<int, 4> colorimetry;
  };

  Constraints get_constraints(const Operation& operation) const {
    const auto [range, matrix, transfer, primaries] =
        operation.get_output_colorimetry(negotiated_input_);
    return {{operation.get_output_range(0, kWidth, kMaxDimension),
             operation.get_output_range(0, kHeight, kMaxDimension)},
            operation.is_transposing(),
            {range, matrix, transfer, primaries}};
  }

  SizeRule make_size_rule(const OperationRef& operation) const {
    return {[=](Axis axis, int input) { return operation->get_output_range(0, axis, input); },
            core.definition.reshapes};
  }

  bool has_fixed_ratio() const { return core.definition.resizes && !core.definition.reshapes; }

  Status set_formats() {
    // This can change while the caps stay the same.
    formats_.outputs[0].is_size_requested = is_size_requested_;
    return core.set_formats(formats_);
  }

  GstBaseTransform* const self_;
  std::array<CapsCache, 2> caps_caches_;
  std::mutex commit_mutex_;
  // From the first caps event on, only begin_frame() commits settings.
  bool are_settings_fixed_ = false;
  // These belong to the streaming thread.
  GstVideoInfo negotiated_input_{};
  Constraints negotiated_constraints_{};
  std::weak_ptr<const Operation> checked_operation_;
  bool is_size_requested_ = false;
  PadFormats formats_;
  bool is_prepared_ = false;
};

using Type = ElementType<GstBaseTransform, GstBaseTransformClass, Filter>;

bool check_result(GstBaseTransform* self, const Status& status) {
  return Type::get_state(self).core.get_error_reporter().check_result(status);
}

GstCaps* transform_caps(GstBaseTransform* self, GstPadDirection direction, GstCaps* caps,
                        GstCaps* filter) {
  Ref other = Type::get_state(self).transform_caps(direction, caps);
  return (filter ? intersect_caps(filter, other.get()) : other).release();
}

GstCaps* fixate_caps(GstBaseTransform* self, GstPadDirection direction, GstCaps* caps,
                     GstCaps* candidates) {
  if (direction != GST_PAD_SINK || gst_caps_is_empty(candidates)) {
    return Type::get_parent_class().fixate_caps(self, direction, caps, candidates);
  }
  return Type::get_state(self)
      .fixate_output(to_plain_caps(caps).get(), Ref(candidates).get())
      .release();
}

gboolean decide_allocation(GstBaseTransform* self, GstQuery* query) {
  const bool is_decided = check_result(self, Type::get_state(self).decide_allocation(query));
  // The output has its own pool, and GstBaseTransform would activate any that stays in the query.
  while (gst_query_get_n_allocation_pools(query) > 0)
    gst_query_remove_nth_allocation_pool(query, 0);
  return is_decided;
}

gboolean propose_allocation(GstBaseTransform* self, GstQuery* /*decided*/, GstQuery* query) {
  const FrameProcessor* processor = Type::get_state(self).core.get_processor();
  if (processor) processor->propose_allocation(query);
  return processor != nullptr;
}

gboolean handle_query(GstBaseTransform* self, GstPadDirection direction, GstQuery* query) {
  Filter& filter = Type::get_state(self);
  if (filter.core.answer_context_query(query)) return TRUE;
  if (GST_QUERY_TYPE(query) == GST_QUERY_CAPS) {
    filter.query_caps(direction, query);
    return TRUE;
  }
  if (direction == GST_PAD_SINK && GST_QUERY_TYPE(query) == GST_QUERY_DRAIN) filter.core.drain();
  const bool is_answered = Type::get_parent_class().query(self, direction, query);
  if (direction == GST_PAD_SINK && filter.core.is_started())
    explain_refused_caps(self->sinkpad, query);
  return is_answered;
}

gboolean handle_sink_event(GstBaseTransform* self, GstEvent* event) {
  Filter& filter = Type::get_state(self);
  filter.core.handle_event(event);
  if (filter.core.definition.rotates)
    event = track_orientation(Ref(event), filter.core.settings).release();
  // Refusing a sticky event during a shutdown would reach the source as an error, not as flushing.
  const bool is_stored = is_sticky(event);
  const auto call_parent = [&] {
    return Type::get_parent_class().sink_event(self, event) != FALSE;
  };
  const bool is_handled = event->type == GST_EVENT_CAPS
                              ? filter.negotiate_with_fixed_settings(call_parent)
                              : call_parent();
  return is_handled || (is_stored && is_flushing(self->srcpad));
}

gboolean handle_source_event(GstBaseTransform* self, GstEvent* event) {
  const ElementCore& core = Type::get_state(self).core;
  const auto reshaping_map = core.definition.reshapes && event->type == GST_EVENT_NAVIGATION
                                 ? core.get_position_map()
                                 : std::nullopt;
  return Type::get_parent_class().src_event(
      self, map_navigation(Ref(event), self->sinkpad, self->srcpad, reshaping_map).release());
}

// The parent class renegotiates, so new settings are committed before it runs.
GstFlowReturn submit_input_buffer(GstBaseTransform* self, gboolean is_discontinuous,
                                  GstBuffer* buffer) {
  Filter& filter = Type::get_state(self);
  if (!filter.core.get_error_reporter().has_error() &&
      check_result(self, filter.begin_frame(buffer))) {
    return Type::get_parent_class().submit_input_buffer(self, is_discontinuous, buffer);
  }
  gst_buffer_unref(buffer);
  return GST_FLOW_ERROR;
}

GstFlowReturn generate_output(GstBaseTransform* self, GstBuffer** output) {
  Ref input(std::exchange(self->queued_buf, nullptr));
  return input ? Type::get_state(self).process(std::move(input), output) : GST_FLOW_OK;
}

void init_class(GstBaseTransformClass* transform) {
  transform->transform_caps = transform_caps;
  transform->fixate_caps = fixate_caps;
  transform->set_caps = [](GstBaseTransform* self, GstCaps* input, GstCaps* output) -> gboolean {
    return check_result(self, Type::get_state(self).set_caps(input, output));
  };
  transform->decide_allocation = decide_allocation;
  transform->propose_allocation = propose_allocation;
  transform->query = handle_query;
  transform->sink_event = handle_sink_event;
  transform->src_event = handle_source_event;
  transform->submit_input_buffer = submit_input_buffer;
  transform->generate_output = generate_output;
  // Never called, but without one GstBaseTransform forces passthrough.
  transform->transform = [](GstBaseTransform*, GstBuffer*, GstBuffer*) { return GST_FLOW_ERROR; };
}

}  // namespace

bool register_filter(GstPlugin* plugin, const ElementDefinition& definition) {
  static const GType base =
      Type::register_base_type<init_class>("GstCLFilter", GST_TYPE_BASE_TRANSFORM);
  return Type::register_element(plugin, base, definition);
}

}  // namespace gstcl
