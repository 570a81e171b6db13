#include "gst/elements/elements.hpp"

#define PACKAGE "gst-clfilters"

// It calls no OpenCL function, so that the plugin loads where there is no driver.
static gboolean register_elements(GstPlugin* plugin) {
  return std::ranges::all_of(gstcl::get_element_definitions(), [&](const auto& definition) {
    return definition.request_pad_count > 0 ? gstcl::register_fan_out(plugin, definition)
                                            : gstcl::register_filter(plugin, definition);
  });
}

GST_PLUGIN_DEFINE(GST_VERSION_MAJOR, GST_VERSION_MINOR, clfilters,
                  "Real-time video filters on OpenCL", register_elements, CLFILTERS_VERSION, "LGPL",
                  PACKAGE, "Unknown package origin")
