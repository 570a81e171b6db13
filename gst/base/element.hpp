// Defines a GStreamer element from a class that has only static members:
//
//   struct Settings;
//   static constexpr ElementInfo kInfo;
//   static std::vector<Property<Settings>> get_properties();
//   static Result<PassList> configure_passes(const Settings&, const StreamFormat& input,
//                                            const StreamFormat& output, const DeviceProfile&);
//
// An element with request pads or with a meta takes a span of outputs instead. Any other function
// of Operation is optional. It takes the settings first, and no pad index unless there are request
// pads.
#pragma once

#include "gst/base/operation.hpp"

namespace gstcl {

template <class Element>
class ElementOperation : public Operation {
 public:
  using Settings = Element::Settings;

  static constexpr bool kResizes = requires { &Element::get_output_range; };
  static constexpr bool kCanForward = requires { &Element::is_identity; };
  static constexpr bool kRotates = requires { &Element::is_transposing; };

  std::shared_ptr<Operation> clone() const override {
    return std::make_shared<ElementOperation>(*this);
  }

  Status validate() const override {
    if constexpr (requires { &Element::validate; }) return Element::validate(settings);
    return {};
  }

  Result<PassList> configure_passes(const StreamFormat& input,
                                    std::span<const StreamFormat> outputs,
                                    const DeviceProfile& profile) const override {
    if constexpr (kHasRequestPads || kHasMeta) {
      return Element::configure_passes(settings, input, outputs, profile);
    } else {
      return Element::configure_passes(settings, input, outputs[0], profile);
    }
  }

  SizeRange get_output_range(guint pad_index, Axis axis, int input) const override {
    if constexpr (kResizes) return call_for_pad(Element::get_output_range, pad_index, axis, input);
    return {input, input, input};
  }

  GstVideoColorimetry get_output_colorimetry(const GstVideoInfo& input) const override {
    if constexpr (requires { &Element::get_output_colorimetry; })
      return Element::get_output_colorimetry(settings, input);
    return input.colorimetry;
  }

  bool is_transposing() const override {
    if constexpr (kRotates) return Element::is_transposing(settings);
    return false;
  }

  bool applies_orientation_tag() const override {
    if constexpr (kRotates) return settings.direction == GST_VIDEO_ORIENTATION_AUTO;
    return false;
  }

  void set_tag_orientation([[maybe_unused]] GstVideoOrientationMethod orientation) override {
    if constexpr (kRotates) settings.tag_orientation = orientation;
  }

  PositionMap get_position_map(const StreamFormat& input,
                               const StreamFormat& output) const override {
    if constexpr (kResizes) return Element::get_position_map(settings, input, output);
    return {};
  }

  bool is_identity(guint pad_index) const override {
    if constexpr (kCanForward) return call_for_pad(Element::is_identity, pad_index);
    return false;
  }

  bool allows_not_linked() const override {
    if constexpr (kHasRequestPads) return settings.allow_not_linked;
    return false;
  }

  size_t get_meta_size(const GstVideoInfo& info) const override {
    if constexpr (kHasMeta) return Element::get_meta_size(settings, info);
    return 0;
  }

  void attach_metas(GstBuffer* frame, const GstVideoInfo& info, GstBuffer* data) const override {
    if constexpr (kHasMeta) Element::attach_metas(settings, frame, info, data);
  }

  Status finish_frame(GstElement* element, GstBuffer* frame) const override {
    if constexpr (kHasMeta) return Element::finish_frame(settings, element, frame);
    return {};
  }

  Settings settings;

 private:
  static constexpr bool kHasRequestPads = Element::kInfo.request_pad_count > 0;
  static constexpr bool kHasMeta = requires { &Element::attach_metas; };

  auto call_for_pad(auto function, [[maybe_unused]] guint pad_index, auto... arguments) const {
    if constexpr (kHasRequestPads) {
      return function(settings, pad_index, arguments...);
    } else {
      return function(settings, arguments...);
    }
  }
};

template <class Element>
ElementDefinition define_element() {
  using Typed = ElementOperation<Element>;
  ElementDefinition definition{
      Element::kInfo,           Typed::kResizes, Typed::kCanForward, Typed::kRotates, {},
      std::make_shared<Typed>()};
  for (const auto& typed : Element::get_properties()) {
    const auto parse = [typed](const GValue* value, const Operation& current) {
      auto [apply, error] = typed.parse(value, static_cast<const Typed&>(current).settings);
      return Property<Operation>::Change{[apply = std::move(apply)](Operation& changed) {
                                           apply(static_cast<Typed&>(changed).settings);
                                         },
                                         std::move(error)};
    };
    const auto get = [typed](const Operation& current, GValue* value) {
      typed.get(static_cast<const Typed&>(current).settings, value);
    };
    definition.properties.push_back(
        {typed.spec, parse, get, typed.is_choice, typed.is_asynchronous});
  }
  return definition;
}

// These register a subclass of GstCLFilter and, for an element with request pads, of GstCLFanOut.
// `definition` must never be destroyed.
bool register_filter(GstPlugin* plugin, const ElementDefinition& definition);
bool register_fan_out(GstPlugin* plugin, const ElementDefinition& definition);

}  // namespace gstcl
