// One source pad of a GstCLFanOut, as its streaming thread sees it.
#pragma once

#include "gst/base/sizing.hpp"

namespace gstcl {

// What the source pad `pad` can make of `input`, in every kind of memory.
Ref<GstCaps> get_possible_outputs(GstPad* pad, const GstCaps* input, const SizeRule& rule);

struct Branch {
  // Clears `caps` and returns false if downstream accepts none that correspond to `input`.
  bool choose_caps(const GstCaps* input, const SizeRule& rule);
  // Sends the sticky events of `sink` that the pad lacks, with its own caps among them.
  void forward_sticky_events(GstPad* sink);

  Ref<GstPad> pad;
  Ref<GstCaps> caps;
  // Later events wait for forward_sticky_events(), which keeps them in order.
  bool has_sticky_events = false;
};

}  // namespace gstcl
