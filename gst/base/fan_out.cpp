// GstCLFanOut, the base class of elements that make several pictures of each frame: connects a sink
// pad and the request pads src_0, src_1, ... to an ElementCore. Pads can be added and removed while
// playing, and each negotiates its own kind of memory.
#include <map>

#include "gst/base/branch.hpp"
#include "gst/base/caps_query.hpp"
#include "gst/base/element.hpp"
#include "gst/base/element_type.hpp"
#include "gst/base/metas.hpp"

namespace gstcl {
namespace {

std::string get_pad_name(guint index) { return format_string("src_%u", index); }

guint get_pad_index(GstPad* pad) { return GPOINTER_TO_UINT(gst_pad_get_element_private(pad)); }

class FanOut {
 public:
  FanOut(GstElement* self, const ElementDefinition& definition);

  void reset() {
    branches_.clear();
    known_pads_cookie_.reset();
    input_caps_ = prepared_caps_ = {};
    gst_segment_init(&segment_, GST_FORMAT_UNDEFINED);
  }

  Ref<GstCaps> query_sink_caps() const {
    const Ref supported(gst_pad_get_pad_template_caps(sink));
    Ref caps = supported;
    for (const auto& [index, pad] : get_source_pads()) {
      const Ref accepted(gst_pad_peer_query_caps(pad.get(), supported.get()));
      const Ref inputs = in_any_memory(
          GST_PAD_SINK, make_size_rule(index).transform(GST_PAD_SRC, accepted.get()).get());
      caps = intersect_caps(caps.get(), inputs.get());
    }
    return caps;
  }

  Ref<GstCaps> query_source_caps(GstPad* pad) const {
    const Ref supported(gst_pad_get_pad_template_caps(pad));
    const Ref offered(gst_pad_peer_query_caps(sink, supported.get()));
    return get_possible_outputs(pad, offered.get(), make_size_rule(get_pad_index(pad)));
  }

  bool handle_event(const Ref<GstEvent>& event) {
    core.handle_event(event.get());
    if (event->type == GST_EVENT_CAPS) {
      GstCaps* caps = nullptr;
      gst_event_parse_caps(event.get(), &caps);
      input_caps_ = share(caps);
      for (auto& [index, branch] : branches_) branch.caps = {};
      return negotiate() == GST_FLOW_OK;
    }
    if (!is_sticky(event.get()) && event->type != GST_EVENT_GAP) {
      for (const auto& [index, pad] : get_source_pads())
        gst_pad_push_event(pad.get(), Ref(event).release());
      return true;
    }
    if (event->type == GST_EVENT_SEGMENT) gst_event_copy_segment(event.get(), &segment_);
    update_branches();
    // Sinks preroll on these two as they do on a frame, so every pad must get them.
    const bool is_preroll = event->type == GST_EVENT_EOS || event->type == GST_EVENT_GAP;
    if (is_preroll && input_caps_) negotiate();
    for (auto& [index, branch] : branches_) {
      if (is_preroll) branch.forward_sticky_events(sink);
      if (branch.has_sticky_events) gst_pad_push_event(branch.pad.get(), Ref(event).release());
    }
    return true;
  }

  bool propose_allocation(GstQuery* query) {
    // A branch that has been relinked can need more buffers.
    if (negotiate() != GST_FLOW_OK) return false;
    core.get_processor()->propose_allocation(query);
    return true;
  }

  GstFlowReturn handle_buffer(Ref<GstBuffer> input) {
    ErrorReporter& reporter = core.get_error_reporter();
    if (reporter.has_error() || !reporter.check_result(core.begin_frame(segment_, input.get())))
      return GST_FLOW_ERROR;
    if (const GstFlowReturn flow = negotiate(); flow != GST_FLOW_OK) return flow;
    FrameProcessor::PadMask linked_pads = 0;
    for (const auto& [index, branch] : branches_) {
      if (gst_pad_is_linked(branch.pad.get())) linked_pads |= 1U << index;
    }
    if (linked_pads == 0 && !core.settings.get_committed()->allows_not_linked())
      return GST_FLOW_NOT_LINKED;
    if (!reporter.check_result(core.process_frame(std::move(input), linked_pads)))
      return GST_FLOW_ERROR;
    return push_results(linked_pads != 0);
  }

  ElementCore core;
  GstPad* sink = nullptr;

 private:
  GstFlowReturn push_results(bool has_results) {
    bool are_all_eos = has_results;
    for (const auto& [index, branch] : branches_) {
      Ref result = core.get_processor()->take_result(index);
      if (!result) continue;
      const GstFlowReturn flow = gst_pad_push(branch.pad.get(), result.release());
      if (flow <= GST_FLOW_NOT_NEGOTIATED) return flow;
      are_all_eos = are_all_eos && flow == GST_FLOW_EOS;
    }
    // A branch that is unlinked or shutting down must not stop the source.
    return is_flushing(sink) ? GST_FLOW_FLUSHING : are_all_eos ? GST_FLOW_EOS : GST_FLOW_OK;
  }

  // Sizes do not depend on settings.
  SizeRule make_size_rule(guint index) const {
    return {[=, this](Axis axis, int input) {
      return core.definition.default_operation->get_output_range(index, axis, input);
    }};
  }

  std::map<guint, Ref<GstPad>> get_source_pads() const {
    std::map<guint, Ref<GstPad>> pads;
    GST_OBJECT_LOCK(self_);
    for (const GList* link = self_->srcpads; link; link = link->next) {
      auto* pad = static_cast<GstPad*>(link->data);
      pads[get_pad_index(pad)] = share(pad);
    }
    GST_OBJECT_UNLOCK(self_);
    return pads;
  }

  // Only the streaming thread uses `branches_`, so adding a pad takes no lock that frames need.
  void update_branches() {
    GST_OBJECT_LOCK(self_);
    const guint32 cookie = self_->pads_cookie;
    GST_OBJECT_UNLOCK(self_);
    if (std::exchange(known_pads_cookie_, cookie) == cookie) return;
    auto pads = get_source_pads();
    const auto is_removed = [&](const auto& entry) {
      return !pads.contains(entry.first) || pads[entry.first] != entry.second.pad;
    };
    if (std::erase_if(branches_, is_removed) > 0) {
      core.drain();
      prepared_caps_ = {};
    }
    for (const auto& [index, pad] : pads) branches_.try_emplace(index, pad);
  }

  GstFlowReturn negotiate() {
    if (!input_caps_) return GST_FLOW_NOT_NEGOTIATED;
    update_branches();
    for (auto& [index, branch] : branches_) {
      if (!gst_pad_check_reconfigure(branch.pad.get()) && branch.caps) continue;
      prepared_caps_ = {};
      if (!branch.choose_caps(input_caps_.get(), make_size_rule(index))) {
        core.get_error_reporter().post_error(
            {GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
             format_string(
                 "Downstream of %s accepts no frames of this size, format and colorimetry. "
                 "Remove its caps filter, or add a converter.",
                 get_pad_name(index).c_str())});
        return GST_FLOW_NOT_NEGOTIATED;
      }
    }
    return prepared_caps_ == input_caps_ || core.get_error_reporter().check_result(prepare())
               ? GST_FLOW_OK
               : GST_FLOW_ERROR;
  }

  Status prepare() {
    PadFormats formats{TRY(parse_pad_format(input_caps_.get()))};
    for (const auto& [index, branch] : branches_)
      formats.outputs[index] = TRY(parse_pad_format(branch.caps.get()));
    TRY(core.set_formats(formats));
    for (auto& [index, branch] : branches_) branch.forward_sticky_events(sink);
    TRY(core.set_formats(formats));
    for (const auto& [index, branch] : branches_) {
      const Ref query(gst_query_new_allocation(branch.caps.get(), FALSE));
      gst_pad_peer_query(branch.pad.get(), query.get());
      TRY(core.get_processor()->decide_allocation(index, query.get()));
    }
    TRY(core.get_processor()->prepare());
    prepared_caps_ = input_caps_;
    return {};
  }

  GstElement* const self_;
  // These belong to the streaming thread.
  std::map<guint, Branch> branches_;
  std::optional<guint32> known_pads_cookie_;
  Ref<GstCaps> input_caps_;
  Ref<GstCaps> prepared_caps_;
  GstSegment segment_{};
};

using Type = ElementType<GstElement, GstElementClass, FanOut>;

gboolean handle_query(GstPad* pad, GstObject* self, GstQuery* query) {
  FanOut& fan_out = Type::get_state(self);
  const bool is_sink = GST_PAD_IS_SINK(pad);
  if (fan_out.core.answer_context_query(query)) return TRUE;
  if (query->type == GST_QUERY_ALLOCATION) return is_sink && fan_out.propose_allocation(query);
  if (query->type == GST_QUERY_CAPS) {
    answer_caps_query(
        query, (is_sink ? fan_out.query_sink_caps() : fan_out.query_source_caps(pad)).get(), true);
    return TRUE;
  }
  if (query->type == GST_QUERY_DRAIN && is_sink) fan_out.core.drain();
  const bool is_answered = gst_pad_query_default(pad, self, query);
  if (is_sink && fan_out.core.is_started()) explain_refused_caps(pad, query);
  return is_answered;
}

gboolean handle_source_event(GstPad* pad, GstObject* self, GstEvent* event) {
  GstPad* sink = Type::get_state(self).sink;
  return gst_pad_push_event(sink, map_navigation(Ref(event), sink, pad).release());
}

FanOut::FanOut(GstElement* self, const ElementDefinition& definition)
    : core(self, definition),
      sink(gst_pad_new_from_template(gst_element_get_pad_template(self, "sink"), "sink")),
      self_(self) {
  GST_PAD_SET_ACCEPT_INTERSECT(sink);
  gst_pad_set_query_function(sink, handle_query);
  gst_pad_set_event_function(
      sink, +[](GstPad*, GstObject* element, GstEvent* event) -> gboolean {
        return Type::get_state(element).handle_event(Ref(event));
      });
  gst_pad_set_chain_function(
      sink, +[](GstPad*, GstObject* element, GstBuffer* buffer) {
        return Type::get_state(element).handle_buffer(Ref(buffer));
      });
  gst_element_add_pad(self, sink);
}

GstPad* request_pad(GstElement* self, GstPadTemplate* pad_template, const gchar* requested_name,
                    const GstCaps* /*caps*/) {
  const ElementCore& core = Type::get_state(self).core;
  const bool is_any = !requested_name || g_str_equal(requested_name, pad_template->name_template);
  for (guint index = 0; index < core.definition.request_pad_count; ++index) {
    const std::string name = get_pad_name(index);
    if ((!is_any && name != requested_name) || Ref(gst_element_get_static_pad(self, name.c_str())))
      continue;
    core.prepare_pad(index);
    GstPad* pad = gst_pad_new_from_template(pad_template, name.c_str());
    gst_pad_set_element_private(pad, GUINT_TO_POINTER(index));
    gst_pad_set_query_function(pad, handle_query);
    gst_pad_set_event_function(pad, handle_source_event);
    return gst_element_add_pad(self, pad) ? pad : nullptr;
  }
  return nullptr;
}

void init_class(GstElementClass* element) {
  element->request_new_pad = request_pad;
  element->release_pad = [](GstElement* self, GstPad* pad) {
    gst_pad_set_active(pad, FALSE);
    gst_element_remove_pad(self, pad);
  };
}

}  // namespace

bool register_fan_out(GstPlugin* plugin, const ElementDefinition& definition) {
  static const GType base = Type::register_base_type<init_class>("GstCLFanOut", GST_TYPE_ELEMENT);
  return Type::register_element(plugin, base, definition);
}

}  // namespace gstcl
