// From GStreamer 1.24, dma-buf caps have format=DMA_DRM, and name the format in `drm-format`. The
// rest of the code sees only plain formats.
#pragma once

#include <gst/gst.h>

#include "gst/support/ref.hpp"

namespace gstcl {

inline constexpr const char* kDrmFormatField = "drm-format";

// Gives DMA_DRM structures the plain formats of their linear DRM formats, and drops those that have
// none. Other structures stay.
Ref<GstCaps> to_plain_caps(const GstCaps* caps);

// The structures of `caps` that have a DRM format, as DMA_DRM with linear layouts.
Ref<GstCaps> to_drm_caps(const GstCaps* caps);

}  // namespace gstcl
