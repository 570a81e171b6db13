// Transforms metas and navigation events between the two pads of a filter.
#pragma once

#include <gst/video/video.h>

#include <optional>

#include "gst/base/position_map.hpp"
#include "gst/support/ref.hpp"

namespace gstcl {

// Copies timestamps, flags and the metas that remain valid. Keypoints and regions of interest are
// transformed by the input's applied crop meta and then by `map`. Other size-tagged metas get
// GStreamer's scale transform.
// With `has_window`, `map` includes the crop meta, which is then dropped.
void copy_metas(GstBuffer* input, const GstVideoInfo& input_info, GstBuffer* output,
                const GstVideoInfo& output_info, PositionMap map, bool has_window);

// The same buffer, or one that shares its memory, to which metas can be added.
Ref<GstBuffer> make_metas_writable(Ref<GstBuffer> buffer);

// Maps the coordinates of a navigation event from output to input. Other events pass unchanged.
// Without `known_map`, it uses the ratio of the pads' sizes.
Ref<GstEvent> map_navigation(Ref<GstEvent> event, GstPad* sink, GstPad* source,
                             const std::optional<PositionMap>& known_map = {});

}  // namespace gstcl
