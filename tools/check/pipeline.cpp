#include "tools/check/pipeline.hpp"

#include <gst/app/app.h>

#include <vector>

#include "tools/check/picture.hpp"

namespace gstcl::check {
namespace {

constexpr int kFrameTimeoutSeconds = 300;
constexpr GstClockTime kPollInterval = 50 * GST_MSECOND;

std::vector<GstElement*> list_opencl_elements(GstElement* pipeline) {
  std::vector<GstElement*> elements;
  for (const GList* item = GST_BIN_CHILDREN(pipeline); item; item = item->next) {
    if (g_str_has_prefix(G_OBJECT_TYPE_NAME(item->data), "GstCL"))
      elements.push_back(GST_ELEMENT(item->data));
  }
  return elements;
}

std::string get_gl_route(GstElement* pipeline) {
  for (GstElement* element : list_opencl_elements(pipeline)) {
    g_autoptr(GstStructure) stats = nullptr;
    g_object_get(element, "stats", &stats, nullptr);
    const std::string_view route = gst_structure_get_string(stats, "gl-route");
    if (route != "none") return std::string(route);
  }
  return {};
}

Result<Ref<GstSample>> pull_frame(GstElement* pipeline, GstAppSink* sink) {
  const Ref bus(gst_element_get_bus(pipeline));
  const gint64 deadline = g_get_monotonic_time() + kFrameTimeoutSeconds * G_USEC_PER_SEC;
  while (g_get_monotonic_time() < deadline) {
    if (Ref frame{gst_app_sink_try_pull_sample(sink, kPollInterval)}) return frame;
    if (const Ref message{gst_bus_pop_filtered(bus.get(), GST_MESSAGE_ERROR)}) {
      g_autoptr(GError) error = nullptr;
      g_autofree char* details = nullptr;
      gst_message_parse_error(message.get(), &error, &details);
      return make_failure(format_string("%s\n%s", error->message, details ?: ""));
    }
  }
  // Stopping a pipeline that is blocked in a driver would block too.
  g_print("FAILED: no frame arrived within %d seconds.\n", kFrameTimeoutSeconds);
  std::_Exit(1);
}

Result<PipelineResult> process_frames(GstElement* pipeline, const PipelineRequest& request) {
  const Ref source(GST_APP_SRC(gst_bin_get_by_name(GST_BIN(pipeline), "source")));
  const Ref sink(GST_APP_SINK(gst_bin_get_by_name(GST_BIN(pipeline), "sink")));
  // A failure is also posted on the bus.
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  PipelineResult result;
  gint64 start_time = 0;
  for (const int frame_count : {1, request.timed_frame_count}) {
    start_time = g_get_monotonic_time();
    for (int i = 0; i < frame_count; ++i) gst_app_src_push_sample(source.get(), request.input);
    for (int i = 0; i < frame_count; ++i) result.last_frame = TRY(pull_frame(pipeline, sink.get()));
    // Reading a byte waits for the device.
    guint8 byte = 0;
    gst_buffer_extract(gst_sample_get_buffer(result.last_frame.get()), 0, &byte, 1);
  }
  result.milliseconds_per_frame = static_cast<double>(g_get_monotonic_time() - start_time) / 1000 /
                                  std::max(request.timed_frame_count, 1);
  result.gl_route = get_gl_route(pipeline);
  // A frame in GL memory must not outlive its pipeline.
  const Ref copy(gst_buffer_copy_deep(gst_sample_get_buffer(result.last_frame.get())));
  result.last_frame = Ref(
      gst_sample_new(copy.get(), gst_sample_get_caps(result.last_frame.get()), nullptr, nullptr));
  return result;
}

}  // namespace

Result<PipelineResult> run_pipeline(const PipelineRequest& request) {
  const std::string description = "appsrc name=source format=time ! " + request.description +
                                  " ! appsink name=sink sync=false max-buffers=2";
  Ref<GstElement> pipeline;
  TRY(call_with_gerror([&](GError** error) {
    pipeline = Ref(
        gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, error));
  }));
  gst_object_ref_sink(pipeline.get());
  for (GstElement* element : list_opencl_elements(pipeline.get()))
    g_object_set(element, "device", request.device.c_str(), nullptr);
  if (request.context) {
    const Ref context(gst_context_new(GST_CL_CONTEXT_TYPE, TRUE));
    gst_context_set_cl_context(context.get(), request.context);
    gst_element_set_context(pipeline.get(), context.get());
  }
  Result<PipelineResult> result = process_frames(pipeline.get(), request);
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  return result;
}

}  // namespace gstcl::check
