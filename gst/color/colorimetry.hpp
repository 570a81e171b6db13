// The effective colorimetry and chroma siting of caps, and the classes of colorimetry.
#pragma once

#include <gst/video/video.h>

#include <optional>

namespace gstcl {

// Parses fixed caps. Unlike gst_video_info_from_caps(), keeps every color field that the caps
// state, and gives the range, and for YUV the matrix and chroma siting, a default if they do not.
std::optional<GstVideoInfo> parse_video_info(const GstCaps* caps);

// Nothing if `name` is invalid.
std::optional<GstVideoColorimetry> parse_colorimetry(const char* name);

// `stated`, with its unknown range and matrix replaced by the defaults for `format` at `height`.
GstVideoColorimetry complete_colorimetry(GstVideoColorimetry stated, GstVideoFormat format,
                                         int height);

// GStreamer's default for `format` at `height`; unknown unless the format is YUV.
GstVideoChromaSite get_default_chroma_site(GstVideoFormat format, int height);

// The BT.601 and BT.709 primaries are one class, which unknown ones join.
GstVideoColorPrimaries get_primaries_class(GstVideoColorPrimaries primaries);

// Whether a change of matrix and range is enough to convert between the two.
bool is_same_color_class(const GstVideoColorimetry& a, const GstVideoColorimetry& b);

}  // namespace gstcl
