#include "gst/base/branch.hpp"

#include <vector>

#include "gst/base/caps.hpp"
#include "gst/base/caps_query.hpp"
#include "gst/base/format_selection.hpp"

namespace gstcl {

Ref<GstCaps> get_possible_outputs(GstPad* pad, const GstCaps* input, const SizeRule& rule) {
  const Ref formats = remove_separated_views(transform_formats(GST_PAD_SINK, input, false));
  const Ref outputs = in_any_memory(GST_PAD_SRC, rule.transform(GST_PAD_SINK, formats.get()).get());
  const Ref own(gst_pad_get_pad_template_caps(pad));
  return intersect_caps(outputs.get(), own.get());
}

bool Branch::choose_caps(const GstCaps* input, const SizeRule& rule) {
  const Ref possible = get_possible_outputs(pad.get(), input, rule);
  const Ref accepted(gst_pad_peer_query_caps(pad.get(), possible.get()));
  const Ref candidates = choose_format(input, accepted.get(), {});
  caps = {};
  if (gst_caps_is_empty(candidates.get())) return false;
  caps = Ref(gst_caps_fixate(choose_memory(pad.get(), candidates.get()).release()));
  return true;
}

void Branch::forward_sticky_events(GstPad* sink) {
  std::vector<Ref<GstEvent>> events;
  const auto collect = [](GstPad*, GstEvent** event, gpointer all) -> gboolean {
    if (GST_EVENT_TYPE(*event) != GST_EVENT_CAPS) {
      static_cast<decltype(events)*>(all)->push_back(share(*event));
    }
    return TRUE;
  };
  if (!std::exchange(has_sticky_events, true))
    gst_pad_sticky_events_foreach(sink, collect, &events);
  const Ref current(gst_pad_get_current_caps(pad.get()));
  if (caps && !(current && gst_caps_is_equal(current.get(), caps.get()))) {
    const bool starts = !events.empty() && events[0]->type == GST_EVENT_STREAM_START;
    events.emplace(events.begin() + starts, gst_event_new_caps(caps.get()));
  }
  // One that is refused stays on the pad, and fails the next buffer.
  for (Ref<GstEvent>& event : events) gst_pad_push_event(pad.get(), event.release());
}

}  // namespace gstcl
