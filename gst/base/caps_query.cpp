#include "gst/base/caps_query.hpp"

#include "gst/base/caps.hpp"
#include "gst/cl/interop/dmabuf/drm_caps.hpp"
#include "gst/support/bus.hpp"

namespace gstcl {
namespace {

bool has_separated_views(const GstStructure* structure) {
  return g_strcmp0(gst_structure_get_string(structure, "multiview-mode"), "separated") == 0;
}

bool supports_format(const Ref<GstCaps>& supported, GstVideoFormat format) {
  return gst_caps_can_intersect(supported.get(), Ref(gst_video_make_raw_caps(&format, 1)).get());
}

std::string describe_refusal(GstPad* sink, const GstCaps* caps) {
  if (!gst_caps_is_fixed(caps)) return {};
  const Ref plain = to_plain_caps(caps);
  if (gst_caps_is_empty(plain.get())) {
    return format_string(
        "The DRM format %s is not supported, or not linear. Put glupload and glcolorconvert before "
        "this element.",
        gst_structure_get_string(gst_caps_get_structure(caps, 0), kDrmFormatField) ?: "");
  }
  GstVideoInfo info;
  if (!gst_video_info_from_caps(&info, plain.get())) return {};
  const GstVideoFormat format = info.finfo->format;
  if (!gst_structure_has_name(gst_caps_get_structure(caps, 0), "video/x-raw")) return {};
  if (!supports_format(Ref(gst_pad_get_pad_template_caps(sink)), format)) {
    return format_string(
        "The format %s is not supported. Put %s before this element.", info.finfo->name,
        supports_format(make_template_caps(GST_PAD_SINK, true), format) ? "clconvert"
                                                                        : "videoconvert");
  }
  if (std::max(info.width, info.height) > kMaxDimension) {
    return format_string(
        "The frame size %dx%d exceeds the limit of %d pixels on each axis. Put "
        "videoscale before this element.",
        info.width, info.height, kMaxDimension);
  }
  if (has_separated_views(gst_caps_get_structure(caps, 0))) {
    return "multiview-mode=separated is not supported. Put glviewconvert before this element.";
  }
  return {};
}

}  // namespace

Ref<GstCaps> CapsCache::get_caps(const Ref<GstCaps>& peer_caps, const OperationRef& operation,
                                 const std::function<Ref<GstCaps>()>& compute) {
  const std::lock_guard lock(mutex_);
  if (!result_ || operation_.lock() != operation ||
      !gst_caps_is_strictly_equal(peer_caps_.get(), peer_caps.get())) {
    result_ = compute();
    operation_ = operation;
  }
  peer_caps_ = peer_caps;
  return result_;
}

void answer_caps_query(GstQuery* query, GstCaps* possible, bool follows_filter_order) {
  GstCaps* filter = nullptr;
  gst_query_parse_caps(query, &filter);
  if (!filter) return gst_query_set_caps_result(query, possible);
  const Ref allowed = remove_separated_views(
      follows_filter_order ? intersect_caps(filter, possible) : intersect_caps(possible, filter));
  gst_query_set_caps_result(query, allowed.get());
}

Ref<GstCaps> remove_separated_views(Ref<GstCaps> caps) {
  for (guint i = gst_caps_get_size(caps.get()); i-- > 0;) {
    if (!has_separated_views(gst_caps_get_structure(caps.get(), i))) continue;
    caps = Ref(gst_caps_make_writable(caps.release()));
    gst_caps_remove_structure(caps.get(), i);
  }
  return caps;
}

void explain_refused_size(GstPad* source, GstCaps* peer_caps) {
  const auto allows_size = [&](int max_length) {
    const Ref sizes(gst_caps_new_simple("video/x-raw", "width", GST_TYPE_INT_RANGE, 1, max_length,
                                        "height", GST_TYPE_INT_RANGE, 1, max_length, nullptr));
    return gst_caps_can_intersect(peer_caps, in_any_memory(GST_PAD_SRC, sizes.get()).get());
  };
  if (allows_size(kMaxDimension) || !allows_size(G_MAXINT)) return;
  post_message(
      GST_PAD_PARENT(source), GST_MESSAGE_WARNING,
      {GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION,
       format_string(
           "The size that downstream requests exceeds the limit of %d pixels on each axis.",
           kMaxDimension)});
}

void explain_refused_caps(GstPad* sink, GstQuery* query) {
  if (GST_QUERY_TYPE(query) != GST_QUERY_ACCEPT_CAPS) return;
  GstCaps* caps = nullptr;
  gboolean is_accepted = FALSE;
  gst_query_parse_accept_caps(query, &caps);
  gst_query_parse_accept_caps_result(query, &is_accepted);
  if (is_accepted) return;
  if (std::string cause = describe_refusal(sink, caps); !cause.empty()) {
    post_message(GST_PAD_PARENT(sink), GST_MESSAGE_WARNING,
                 {GST_CORE_ERROR, GST_CORE_ERROR_NEGOTIATION, std::move(cause)});
  }
}

}  // namespace gstcl
