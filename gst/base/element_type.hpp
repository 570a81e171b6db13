// The GObject boilerplate of both base classes and their subclasses.
#pragma once

#include "gst/base/caps.hpp"
#include "gst/base/element_core.hpp"

namespace gstcl {

// `State` has a constructor from the element and its definition, a member `core`, and `reset()`,
// which runs when the element has stopped.
template <class Parent, class ParentClass, class State>
class ElementType {
 public:
  static State& get_state(gpointer self) { return *static_cast<Instance*>(self)->state; }
  static ParentClass& get_parent_class() { return *parent_class_; }

  // Registers the abstract base class. `kInitClass` overrides the functions of `parent`.
  template <void (*kInitClass)(ParentClass*)>
  static GType register_base_type(const char* name, GType parent) {
    const auto init_class = [](gpointer type_class, gpointer /*data*/) {
      parent_class_ = static_cast<ParentClass*>(g_type_class_peek_parent(type_class));
      override_element(GST_ELEMENT_CLASS(type_class));
      kInitClass(static_cast<ParentClass*>(type_class));
    };
    const GType type =
        g_type_register_static_simple(parent, name, sizeof(ParentClass), init_class,
                                      sizeof(Instance), nullptr, G_TYPE_FLAG_ABSTRACT);
    gst_type_mark_as_plugin_api(type, {});
    return type;
  }

  static bool register_element(GstPlugin* plugin, GType base, const ElementDefinition& definition) {
    const GTypeInfo info{.class_size = sizeof(ParentClass),
                         .class_init = init_subclass,
                         .class_data = &definition,
                         .instance_size = sizeof(Instance),
                         .instance_init = init_instance};
    const GType type = g_type_register_static(base, definition.type_name, &info, {});
    g_type_set_qdata(type, get_definition_quark(), const_cast<ElementDefinition*>(&definition));
    constexpr GInterfaceInfo kNoFunctions{};
    if (definition.rotates)
      g_type_add_interface_static(type, GST_TYPE_VIDEO_DIRECTION, &kNoFunctions);
    return gst_element_register(plugin, definition.name, GST_RANK_NONE, type);
  }

 private:
  struct Instance {
    Parent parent;
    State* state;
  };

  static GQuark get_definition_quark() {
    return g_quark_from_static_string("GstCLElementDefinition");
  }
  static ElementCore& get_core(gpointer self) { return get_state(self).core; }

  static void override_element(GstElementClass* element) {
    GObjectClass* object = G_OBJECT_CLASS(element);
    object->set_property = [](GObject* self, guint /*id*/, const GValue* value, GParamSpec*) {
      get_core(self).set_common_property(value);
    };
    object->get_property = [](GObject* self, guint id, GValue* value, GParamSpec*) {
      get_core(self).get_common_property(id, value);
    };
    object->finalize = [](GObject* self) {
      delete &get_state(self);
      G_OBJECT_CLASS(parent_class_)->finalize(self);
    };
    ElementCore::install_common_properties(object);
    element->change_state = change_state;
    element->set_context = [](GstElement* self, GstContext* gst_context) {
      get_core(self).set_context(gst_context);
      GST_ELEMENT_CLASS(parent_class_)->set_context(self, gst_context);
    };
  }

  static GstStateChangeReturn change_state(GstElement* self, GstStateChange transition) {
    ElementCore& core = get_core(self);
    if (transition == GST_STATE_CHANGE_READY_TO_PAUSED) {
      core.get_error_reporter().reset();
      if (!core.get_error_reporter().check_result(core.start())) return GST_STATE_CHANGE_FAILURE;
    }
    const GstStateChangeReturn result =
        GST_ELEMENT_CLASS(parent_class_)->change_state(self, transition);
    if (transition == GST_STATE_CHANGE_PAUSED_TO_READY) {
      core.stop();
      get_state(self).reset();
    }
    if (transition == GST_STATE_CHANGE_READY_TO_NULL) core.close();
    return result;
  }

  static void init_subclass(gpointer type_class, gpointer data) {
    const auto& definition = *static_cast<const ElementDefinition*>(data);
    GstElementClass* element = GST_ELEMENT_CLASS(type_class);
    gst_element_class_set_static_metadata(element, definition.long_name, definition.classification,
                                          definition.description, "The gst-clfilters project");
    const Ref sink_caps = make_template_caps(GST_PAD_SINK, definition.converts);
    const Ref source_caps = make_template_caps(GST_PAD_SRC, definition.converts);
    const bool has_request_pads = definition.request_pad_count > 0;
    gst_element_class_add_pad_template(
        element, gst_pad_template_new("sink", GST_PAD_SINK, GST_PAD_ALWAYS, sink_caps.get()));
    gst_element_class_add_pad_template(
        element, gst_pad_template_new(has_request_pads ? "src_%u" : "src", GST_PAD_SRC,
                                      has_request_pads ? GST_PAD_REQUEST : GST_PAD_ALWAYS,
                                      source_caps.get()));
    GObjectClass* object = G_OBJECT_CLASS(type_class);
    object->set_property = [](GObject* self, guint id, const GValue* value, GParamSpec*) {
      ElementCore& core = get_core(self);
      core.settings.set_property(core.definition.properties.at(id - 1), value);
    };
    object->get_property = [](GObject* self, guint id, GValue* value, GParamSpec*) {
      const ElementCore& core = get_core(self);
      core.definition.properties.at(id - 1).get(*core.settings.get_requested(), value);
    };
    guint id = 0;
    for (const auto& property : definition.properties)
      g_object_class_install_property(object, ++id, property.spec);
  }

  // GObject gives the instance the class of the type that is being initialized.
  static void init_instance(GTypeInstance* self, gpointer /*type_class*/) {
    const auto* definition = static_cast<const ElementDefinition*>(
        g_type_get_qdata(G_TYPE_FROM_INSTANCE(self), get_definition_quark()));
    auto* instance = reinterpret_cast<Instance*>(self);
    instance->state = new State(&instance->parent, *definition);
  }

  static inline ParentClass* parent_class_ = nullptr;
};

}  // namespace gstcl
