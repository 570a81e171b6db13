#include "tests/support/element_harness.hpp"

namespace gstcl::test {

guint64 get_statistic(GstElement* element, const char* name) {
  g_autoptr(GstStructure) stats = nullptr;
  g_object_get(element, "stats", &stats, nullptr);
  guint64 value = 0;
  g_assert_true(gst_structure_get_uint64(stats, name, &value));
  return value;
}

std::string get_route(GstElement* element, const char* field) {
  g_autoptr(GstStructure) stats = nullptr;
  g_object_get(element, "stats", &stats, nullptr);
  return gst_structure_get_string(stats, field);
}

std::string format_array(const std::vector<int>& values) {
  std::string list;
  for (const int value : values) list += (list.empty() ? "" : ",") + std::to_string(value);
  return "<" + list + ">";
}

namespace {

Ref<GstElement> parse(const std::string& description) {
  g_autoptr(GError) error = nullptr;
  GstElement* element = gst_parse_bin_from_description_full(
      description.c_str(), TRUE, nullptr, GST_PARSE_FLAG_NO_SINGLE_ELEMENT_BINS, &error);
  g_assert_no_error(error);
  return Ref(GST_ELEMENT(gst_object_ref_sink(element)));
}

Ref<GstEvent> next_event(GstHarness* harness, GstEvent* (*pull)(GstHarness*), GstEventType type) {
  while (true) {
    Ref event(pull(harness));
    if (!event || event->type == type) return event;
  }
}

}  // namespace

ElementHarness::ElementHarness(const std::string& description, GstContext* context)
    : element_(parse(description)) {
  gst_element_set_bus(element_.get(), bus_.get());
  if (context) gst_element_set_context(element_.get(), context);
  harness_ = gst_harness_new_with_element(element_.get(), "sink", "src");
}

ElementHarness::~ElementHarness() {
  if (pool_) gst_buffer_pool_set_active(pool_.get(), FALSE);
  gst_element_set_state(element_.get(), GST_STATE_NULL);
  gst_bus_set_flushing(bus_.get(), TRUE);
  gst_harness_teardown(harness_);
}

GstElement* ElementHarness::element(const char* name) const {
  return name ? Ref(gst_bin_get_by_name(GST_BIN(element_.get()), name)).get() : element_.get();
}

void ElementHarness::set(const char* property, const std::string& value, const char* name) const {
  gst_util_set_object_arg(G_OBJECT(element(name)), property, value.c_str());
}

void ElementHarness::send_caps(const std::string& caps) {
  if (caps == caps_) return;
  caps_ = caps;
  if (pool_) gst_buffer_pool_set_active(std::exchange(pool_, {}).get(), FALSE);
  gst_harness_set_src_caps_str(harness_, caps.c_str());
}

void ElementHarness::accept(const std::string& caps) {
  gst_harness_set_sink_caps_str(harness_, caps.c_str());
}

Ref<GstCaps> ElementHarness::output_caps() const {
  return Ref(gst_pad_get_current_caps(harness_->sinkpad));
}

Ref<GstBuffer> ElementHarness::pooled(const Picture& picture, const char* feature) {
  send_caps(picture.caps(feature));
  if (!pool_) {
    const Ref query(gst_query_new_allocation(Ref(gst_caps_from_string(caps_.c_str())).get(), TRUE));
    g_assert_true(gst_pad_peer_query(harness_->srcpad, query.get()));
    GstBufferPool* pool = nullptr;
    gst_query_parse_nth_allocation_pool(query.get(), 0, &pool, nullptr, nullptr, nullptr);
    pool_ = Ref(pool);
    g_assert_true(gst_buffer_pool_set_active(pool, TRUE));
  }
  GstBuffer* buffer = nullptr;
  g_assert_cmpint(gst_buffer_pool_acquire_buffer(pool_.get(), &buffer, nullptr), ==, GST_FLOW_OK);
  write_into(buffer, picture);
  return Ref(buffer);
}

GstFlowReturn ElementHarness::push(Ref<GstBuffer> buffer) const {
  return gst_harness_push(harness_, buffer.release());
}

Ref<GstBuffer> ElementHarness::pull() const { return Ref(gst_harness_pull(harness_)); }

Picture ElementHarness::pull_picture() const {
  const Ref buffer = pull();
  g_assert_true(buffer);
  return from_buffer(buffer.get(), output_caps().get());
}

Picture ElementHarness::filter(const Picture& picture, Packing packing) {
  const Ref buffer = filter_buffer(picture, packing);
  return from_buffer(buffer.get(), output_caps().get());
}

Ref<GstBuffer> ElementHarness::filter_buffer(const Picture& picture, Packing packing) {
  send_caps(picture.caps());
  const GstFlowReturn flow = push(to_buffer(picture, packing));
  if (flow != GST_FLOW_OK) {
    g_error("%s: %s %s", caps_.c_str(), gst_flow_get_name(flow), message().c_str());
  }
  return pull();
}

void ElementHarness::flush() const {
  GstSegment segment;
  gst_segment_init(&segment, GST_FORMAT_TIME);
  for (GstEvent* event : {gst_event_new_flush_start(), gst_event_new_flush_stop(TRUE)})
    gst_harness_push_event(harness_, event);
  if (!caps_.empty()) gst_harness_push_event(harness_, gst_event_new_segment(&segment));
}

void ElementHarness::restart() {
  for (const GstState state : {GST_STATE_NULL, GST_STATE_PLAYING}) {
    gst_element_set_state(element_.get(), state);
    gst_pad_set_active(harness_->srcpad, state == GST_STATE_PLAYING);
  }
  gst_harness_push_event(harness_, gst_event_new_stream_start("again"));
  caps_.clear();
}

Ref<GstEvent> ElementHarness::upstream_event(GstEventType type) const {
  return next_event(harness_, gst_harness_try_pull_upstream_event, type);
}

Ref<GstEvent> ElementHarness::downstream_event(GstEventType type) const {
  return next_event(harness_, gst_harness_try_pull_event, type);
}

std::string ElementHarness::message(GstMessageType type) const {
  return pop_message(bus_.get(), type, 0);
}

std::string pop_message(GstBus* bus, GstMessageType type, GstClockTime timeout) {
  const Ref posted(gst_bus_timed_pop_filtered(bus, timeout, type));
  if (!posted || GST_MESSAGE_TYPE(posted.get()) == GST_MESSAGE_EOS) return {};
  return get_message_text(posted.get());
}

std::string get_message_text(GstMessage* message) {
  g_autoptr(GError) error = nullptr;
  gst_structure_get(gst_message_get_structure(message), "gerror", G_TYPE_ERROR, &error, nullptr);
  return error->message;
}

}  // namespace gstcl::test
