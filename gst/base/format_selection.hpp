// Caps negotiation of the format, colorimetry and chroma siting.
#pragma once

#include <gst/video/video.h>

#include <optional>

#include "gst/support/ref.hpp"
#include "gst/support/result.hpp"

namespace gstcl {

// The formats and color fields on the other pad that correspond to `caps` on the pad of
// `direction`. `converts` says whether the element can change them.
Ref<GstCaps> transform_formats(GstPadDirection direction, const GstCaps* caps, bool converts);

// What an element can make of its input's format and colors.
struct FormatRule {
  // As in ElementInfo.
  bool converts = false;
  bool converts_colors = false;
  // Replaces the input's. The format or downstream can still need another.
  std::optional<GstVideoColorimetry> colorimetry;
};

// The subset of `candidates` that loses least of the fixed caps `input`, with the format,
// colorimetry and chroma siting fixed. Empty if every candidate would mislabel the pixels.
Ref<GstCaps> choose_format(const GstCaps* input, const GstCaps* candidates, const FormatRule& rule);

// Explains an empty result of choose_format().
Error make_color_mismatch_error(const GstCaps* input);

}  // namespace gstcl
