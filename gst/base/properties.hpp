// Rows of an element's property table. Each binds a property to a field of the element's settings,
// whose initial value is the default.
#pragma once

#include <gst/gst.h>

#include <functional>
#include <optional>
#include <vector>

#include "gst/support/result.hpp"

namespace gstcl {

template <class Settings>
struct Property {
  struct Change {
    std::function<void(Settings&)> apply;
    // Set if the value is invalid.
    std::optional<Error> error;
  };

  GParamSpec* spec;
  // Gets a copy of the settings and runs outside any lock, so it may read a file.
  std::function<Change(const GValue*, const Settings&)> parse;
  std::function<void(const Settings&, GValue*)> get;
  // Properties such as `table` and `preset` are mutually exclusive: the last one set applies.
  bool is_choice = false;
  // Whether a running stream prepares a new value on a thread of its own, instead of the caller's.
  bool is_asynchronous = false;
};

inline constexpr auto kLiveProperty = static_cast<GParamFlags>(
    G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_PLAYING);
inline constexpr auto kControllableProperty =
    static_cast<GParamFlags>(kLiveProperty | GST_PARAM_CONTROLLABLE);

struct Label {
  const char* name;
  const char* nick;
  const char* blurb;
};

template <class Settings, class Field, class Stored>
Property<Settings> make_field_property(GParamSpec* spec, Field Settings::* field,
                                       Stored (*from_value)(const GValue*),
                                       void (*to_value)(GValue*, Stored)) {
  using Change = Property<Settings>::Change;
  return {spec,
          [=](const GValue* value, const Settings&) {
            const auto parsed = static_cast<Field>(from_value(value));
            return Change{[=](Settings& settings) { settings.*field = parsed; }};
          },
          [=](const Settings& settings, GValue* value) {
            to_value(value, static_cast<Stored>(settings.*field));
          }};
}

template <class Settings>
Property<Settings> make_property(Label label, int Settings::* field, int min, int max) {
  return make_field_property(g_param_spec_int(label.name, label.nick, label.blurb, min, max,
                                              Settings().*field, kControllableProperty),
                             field, g_value_get_int, g_value_set_int);
}

template <class Settings>
Property<Settings> make_property(Label label, double Settings::* field, double min, double max) {
  return make_field_property(g_param_spec_double(label.name, label.nick, label.blurb, min, max,
                                                 Settings().*field, kControllableProperty),
                             field, g_value_get_double, g_value_set_double);
}

template <class Settings>
Property<Settings> make_property(Label label, guint Settings::* field) {
  return make_field_property(g_param_spec_uint(label.name, label.nick, label.blurb, 0, G_MAXUINT,
                                               Settings().*field, kControllableProperty),
                             field, g_value_get_uint, g_value_set_uint);
}

template <class Settings>
Property<Settings> make_property(Label label, bool Settings::* field) {
  return make_field_property(
      g_param_spec_boolean(label.name, label.nick, label.blurb, Settings().*field, kLiveProperty),
      field, g_value_get_boolean, g_value_set_boolean);
}

template <class Settings, class Enum>
Property<Settings> make_property(Label label, Enum Settings::* field, GType enumeration) {
  return make_field_property(
      g_param_spec_enum(label.name, label.nick, label.blurb, enumeration,
                        static_cast<int>(Settings().*field), kControllableProperty),
      field, g_value_get_enum, g_value_set_enum);
}

// A number in [-limit, limit]. Until it is set, `get_effective` derives it from other settings.
template <class Settings>
Property<Settings> make_optional_property(Label label, std::optional<double> Settings::* field,
                                          double (*get_effective)(const Settings&), double limit) {
  return {g_param_spec_double(label.name, label.nick, label.blurb, -limit, limit,
                              get_effective(Settings()), kControllableProperty),
          [=](const GValue* value, const Settings&) {
            return typename Property<Settings>::Change{
                [=, parsed = g_value_get_double(value)](Settings& settings) {
                  settings.*field = parsed;
                }};
          },
          [=](const Settings& settings, GValue* value) {
            g_value_set_double(value, get_effective(settings));
          }};
}

// The flag that is true while the `field` of an make_optional_property() is unset. Clearing it
// stores the effective value. Install it after that property, so that writing both back in order
// restores it.
template <class Settings>
Property<Settings> make_auto_property(Label label, std::optional<double> Settings::* field,
                                      double (*get_effective)(const Settings&)) {
  return {g_param_spec_boolean(label.name, label.nick, label.blurb, TRUE, kLiveProperty),
          [=](const GValue* value, const Settings&) {
            const bool is_auto = g_value_get_boolean(value);
            return typename Property<Settings>::Change{[=](Settings& settings) {
              settings.*field = is_auto ? std::nullopt : std::optional(get_effective(settings));
            }};
          },
          [=](const Settings& settings, GValue* value) {
            g_value_set_boolean(value, !(settings.*field).has_value());
          }};
}

struct EnumLabel {
  const char* nick;
  const char* description;
};

// The values are numbered from 0. Registers the type on first use.
GType register_enum(const char* name, std::initializer_list<EnumLabel> labels);

// As in kernels/common/plane.clh.
enum class Border : int { kReflect101, kReplicate };

template <class Settings>
Property<Settings> make_border_property(Border Settings::* field) {
  return make_property(
      {"border", "Border", "How samples outside the frame are extrapolated"}, field,
      register_enum("GstCLBorder", {{"reflect-101", "Reflect about the edge sample"},
                                    {"replicate", "Repeat the edge sample"}}));
}

}  // namespace gstcl
