// Caps negotiation: sizes and aspect ratios.
#pragma once

#include <gst/video/video.h>

#include <functional>

#include "gst/cl/device/tuning.hpp"
#include "gst/support/ref.hpp"

namespace gstcl {

// Indexes arrays of a width and a height.
enum Axis { kWidth, kHeight };

// The lengths that one dimension of an output can have.
struct SizeRange {
  bool operator==(const SizeRange&) const = default;

  int min;
  int max;
  int preferred;
};

// Swaps the width and height of fixed caps, and inverts their pixel aspect ratio.
void transpose_size(GstStructure* structure);

struct SizeRule {
  std::function<SizeRange(Axis, int)> get_output_range;
  bool reshapes = false;

  // The sizes on the other pad that correspond to `caps` on the pad of `direction`.
  Ref<GstCaps> transform(GstPadDirection direction, const GstCaps* caps) const;
  // The subset of `candidates` with the preferred size, or all of them if that is empty.
  Ref<GstCaps> prefer(const GstStructure* input, GstCaps* candidates) const;
  // Fixates the size and pixel aspect ratio of `output`. Returns true if the size is the default:
  // the preferred one, with neither a property nor downstream requesting a dimension.
  bool fixate(const GstStructure* input, GstStructure* output) const;
};

}  // namespace gstcl
