// Posts errors on an element's bus.
#pragma once

#include <gst/gst.h>

#include "gst/support/result.hpp"

namespace gstcl {

// `type` is GST_MESSAGE_ERROR or GST_MESSAGE_WARNING.
inline void post_message(gpointer element, GstMessageType type, const Error& error) {
  gst_element_message_full(GST_ELEMENT(element), type, error.domain, error.code,
                           g_strdup(error.message.c_str()), g_strdup(error.details.c_str()),
                           error.location.file_name(), error.location.function_name(),
                           static_cast<gint>(error.location.line()));
}

inline Error make_settings_error(std::string message,
                                 std::source_location location = std::source_location::current()) {
  return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS, std::move(message), location};
}

inline bool is_settings_error(const Error& error) {
  return error.domain == GST_RESOURCE_ERROR && error.code == GST_RESOURCE_ERROR_SETTINGS;
}

}  // namespace gstcl
