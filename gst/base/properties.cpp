#include "gst/base/properties.hpp"

namespace gstcl {

GType register_enum(const char* name, std::initializer_list<EnumLabel> labels) {
  if (const GType existing_type = g_type_from_name(name)) return existing_type;
  // GObject references the table until the process exits.
  auto* values = g_new0(GEnumValue, labels.size() + 1);
  int count = 0;
  for (const EnumLabel& label : labels) {
    values[count] = {count, label.description, label.nick};
    ++count;
  }
  const GType type = g_enum_register_static(name, values);
  gst_type_mark_as_plugin_api(type, {});
  return type;
}

}  // namespace gstcl
