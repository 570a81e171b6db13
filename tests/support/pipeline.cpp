#include "tests/support/pipeline.hpp"

#include <gst/app/app.h>

namespace gstcl::test {
namespace {

constexpr GstClockTime kTimeout = 500 * GST_SECOND;

}  // namespace

Pipeline::Pipeline(const std::string& description) {
  g_autoptr(GError) error = nullptr;
  GstElement* pipeline = gst_parse_launch(description.c_str(), &error);
  g_assert_no_error(error);
  pipeline_ = Ref(GST_ELEMENT(gst_object_ref_sink(pipeline)));
}

Pipeline::~Pipeline() {
  gst_element_set_state(get(), GST_STATE_NULL);
  // A thread that continued a change of state may still hold it, and tests count what is alive.
  while (g_atomic_int_get(&G_OBJECT(get())->ref_count) > 1) g_thread_yield();
}

GstElement* Pipeline::element(const char* name) const {
  return Ref(gst_bin_get_by_name(GST_BIN(get()), name)).get();
}

guint64 Pipeline::total(const char* statistic_name) const {
  guint64 sum = 0;
  for (const GList* child = GST_BIN(get())->children; child; child = child->next) {
    if (g_object_class_find_property(G_OBJECT_GET_CLASS(child->data), "device-name")) {
      sum += get_statistic(GST_ELEMENT(child->data), statistic_name);
    }
  }
  return sum;
}

void Pipeline::play() const { gst_element_set_state(get(), GST_STATE_PLAYING); }

std::string Pipeline::run() const {
  play();
  return pop_message(GST_ELEMENT_BUS(get()),
                     static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR),
                     GST_CLOCK_TIME_NONE);
}

void Pipeline::push(const char* name, const Picture& picture) const {
  const Ref sample(gst_sample_new(to_buffer(picture).get(),
                                  Ref(gst_video_info_to_caps(&picture.info)).get(), nullptr,
                                  nullptr));
  g_assert_cmpint(gst_app_src_push_sample(GST_APP_SRC(element(name)), sample.get()), ==,
                  GST_FLOW_OK);
}

Ref<GstSample> Pipeline::pull(const char* name) const {
  GstAppSink* sink = GST_APP_SINK(element(name));
  constexpr GstClockTime kPollInterval = 100 * GST_MSECOND;
  for (GstClockTime waited = 0; waited < kTimeout; waited += kPollInterval) {
    Ref sample(gst_app_sink_try_pull_sample(sink, kPollInterval));
    if (sample || gst_app_sink_is_eos(sink)) return sample;
    const std::string error = pop_message(GST_ELEMENT_BUS(get()), GST_MESSAGE_ERROR, 0);
    if (!error.empty()) g_error("%s", error.c_str());
  }
  g_error("no frame arrives");
}

Picture load_picture(const std::string& path, GstVideoFormat format) {
  const Pipeline decoder(format_string(
      "filesrc name=file ! %s ! videoconvert ! video/x-raw,format=%s ! appsink name=sink",
      path.ends_with(".png") ? "pngdec" : "jpegdec", gst_video_format_to_string(format)));
  g_object_set(decoder.element("file"), "location", path.c_str(), nullptr);
  decoder.play();
  return read_picture(decoder.pull("sink"));
}

Picture read_picture(const Ref<GstSample>& sample) {
  g_assert_true(sample);
  return from_buffer(gst_sample_get_buffer(sample.get()), gst_sample_get_caps(sample.get()));
}

}  // namespace gstcl::test
