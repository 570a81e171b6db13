#include "gst/cl/device/context_finder.hpp"

#include <algorithm>

#include "gst/cl/device/device_selection.hpp"
#include "gst/support/log.hpp"

#define GST_CAT_DEFAULT gstcl::get_context_log()

namespace gstcl {
namespace {

Ref<GstContext> make_gst_context(const ContextRef& context) {
  Ref gst_context(gst_context_new(GST_CL_CONTEXT_TYPE, FALSE));
  gst_context_set_cl_context(gst_context.get(), context.get());
  return gst_context;
}

bool is_on_device(const ContextRef& context, const std::vector<cl::Device>& devices) {
  return context && std::ranges::any_of(devices, [&](const cl::Device& device) {
           return device() == get_root_device(context->state.get_runtime().device);
         });
}

}  // namespace

Status ContextFinder::find_context(const std::vector<cl::Device>& devices) {
  const auto accept = [&](const ContextRef& candidate) {
    if (!is_on_device(candidate, devices)) return false;
    use_context(candidate);
    return true;
  };
  const auto query_application = [&] {
    gst_element_post_message(
        element_, gst_message_new_need_context(GST_OBJECT(element_), GST_CL_CONTEXT_TYPE));
    return get_offered_context();
  };
  if (!accept(get_offered_context()) && !accept(query_peers(GST_PAD_SRC)) &&
      !accept(query_peers(GST_PAD_SINK)) && !accept(query_application())) {
    announce_context(TRY(Context::create(TRY(Runtime::get_shared(devices.front())))));
  }
  return {};
}

void ContextFinder::follow_backend_context(const std::vector<cl::Device>& devices) {
  for (const GstPadDirection direction : {GST_PAD_SINK, GST_PAD_SRC}) {
    const ContextRef own = get_context();
    if (!own || own->state.origin != Context::Origin::kAutomatic) return;
    const ContextRef neighbor_context = query_peers(direction);
    if (is_on_device(neighbor_context, devices) &&
        neighbor_context->state.origin == Context::Origin::kBackend)
      use_context(neighbor_context);
  }
}

void ContextFinder::announce_context(const ContextRef& context) {
  use_context(context);
  gst_element_post_message(
      element_,
      gst_message_new_have_context(GST_OBJECT(element_), make_gst_context(context).release()));
}

void ContextFinder::use_context(const ContextRef& context) {
  GST_INFO_OBJECT(element_, "uses %" GST_PTR_FORMAT " on %s", context.get(),
                  context->state.get_runtime().profile.device_name.c_str());
  const std::lock_guard lock(mutex_);
  current_ = context;
}

void ContextFinder::reset() {
  const std::lock_guard lock(mutex_);
  current_ = {};
  if (!is_offer_persistent_) offered_ = {};
}

ContextRef ContextFinder::get_context() const {
  const std::lock_guard lock(mutex_);
  return current_;
}

ContextRef ContextFinder::get_offered_context() const {
  const std::lock_guard lock(mutex_);
  return offered_;
}

void ContextFinder::set_context(GstContext* gst_context) {
  if (!gst_context_has_context_type(gst_context, GST_CL_CONTEXT_TYPE)) return;
  const std::lock_guard lock(mutex_);
  offered_ = Ref(gst_context_get_cl_context(gst_context));
  is_offer_persistent_ = gst_context_is_persistent(gst_context);
}

bool ContextFinder::answer_query(GstQuery* query) const {
  const char* type = nullptr;
  gst_query_parse_context_type(query, &type);
  const ContextRef context = get_context();
  if (!context || g_strcmp0(type, GST_CL_CONTEXT_TYPE) != 0) return false;
  gst_query_set_context(query, make_gst_context(context).get());
  return true;
}

ContextRef ContextFinder::query_peers(GstPadDirection direction) const {
  const Ref query(gst_query_new_context(GST_CL_CONTEXT_TYPE));
  const auto query_peer = [](GstElement*, GstPad* pad, gpointer data) -> gboolean {
    return !gst_pad_peer_query(pad, static_cast<GstQuery*>(data));
  };
  const auto for_each_pad =
      direction == GST_PAD_SRC ? gst_element_foreach_src_pad : gst_element_foreach_sink_pad;
  for_each_pad(element_, query_peer, query.get());
  GstContext* gst_context = nullptr;
  gst_query_parse_context(query.get(), &gst_context);
  return Ref(gst_context ? gst_context_get_cl_context(gst_context) : nullptr);
}

}  // namespace gstcl
