// The image-orientation tag, for elements that rotate.
#pragma once

#include "gst/base/settings_store.hpp"

namespace gstcl {

// Passes the orientation in a serialized `event` to `settings`. If they apply it, the returned
// event says that the picture is upright.
Ref<GstEvent> track_orientation(Ref<GstEvent> event, SettingsStore& settings);

}  // namespace gstcl
