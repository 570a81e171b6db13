// Caps negotiation: formats and kinds of memory.
#pragma once

#include <gst/video/video.h>

#include "gst/support/ref.hpp"

namespace gstcl {

// In every kind of memory: the formats of all filters and, if `converts`, those of converters.
Ref<GstCaps> make_template_caps(GstPadDirection direction, bool converts);

// `caps` in every kind of memory that a pad of `direction` takes, system memory first.
Ref<GstCaps> in_any_memory(GstPadDirection direction, const GstCaps* caps);

// The subset of `candidates` in the kind of memory that the peer of `source_pad` prefers.
Ref<GstCaps> choose_memory(GstPad* source_pad, const GstCaps* candidates);

// In the order of `first`.
inline Ref<GstCaps> intersect_caps(GstCaps* first, GstCaps* second) {
  return Ref(gst_caps_intersect_full(first, second, GST_CAPS_INTERSECT_FIRST));
}

}  // namespace gstcl
