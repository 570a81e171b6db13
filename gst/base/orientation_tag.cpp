#include "gst/base/orientation_tag.hpp"

namespace gstcl {

Ref<GstEvent> track_orientation(Ref<GstEvent> event, SettingsStore& settings) {
  GstTagList* tags = nullptr;
  GstVideoOrientationMethod orientation = GST_VIDEO_ORIENTATION_IDENTITY;
  if (event->type == GST_EVENT_TAG) gst_event_parse_tag(event.get(), &tags);
  const bool has_orientation = tags && gst_video_orientation_from_tag(tags, &orientation);
  if (!has_orientation && event->type != GST_EVENT_STREAM_START) return event;
  settings.update_pending(
      [&](Operation& operation) { operation.set_tag_orientation(orientation); });
  if (!has_orientation || !settings.get_pending()->applies_orientation_tag()) return event;
  GstTagList* upright = gst_tag_list_copy(tags);
  gst_tag_list_add(upright, GST_TAG_MERGE_REPLACE, GST_TAG_IMAGE_ORIENTATION, "rotate-0", nullptr);
  Ref replacement(gst_event_new_tag(upright));
  gst_event_set_seqnum(replacement.get(), gst_event_get_seqnum(event.get()));
  return replacement;
}

}  // namespace gstcl
