// Runs a video through the four filters, and writes it beside the original.
#include <gst/app/app.h>
#include <gst/video/video.h>

#include <cstdlib>
#include <string>

#include "scene.hpp"

namespace {

constexpr const char* kOutputDirectory = "demo-output";
constexpr const char* kVideoPath = "demo-output/before-after.webm";
constexpr const char* kPicturePath = "demo-output/before-after.png";

constexpr const char* kDenoiseAndGrade = " cldenoise name=first ! cllut name=grade ";
constexpr const char* kReduce = " clpyrdown ! clfedresize name=last ";

void exit_on_error(const GError* error) {
  if (!error) return;
  g_printerr("\n%s\n", error->message);
  std::exit(1);
}

GstElement* parse_pipeline(const std::string& description) {
  g_autoptr(GError) error = nullptr;
  GstElement* pipeline = gst_parse_launch(description.c_str(), &error);
  exit_on_error(error);
  gst_child_proxy_set(GST_CHILD_PROXY(pipeline), "grade::location",
                      LOOKS_DIRECTORY "/teal-orange.cube", nullptr);
  return pipeline;
}

// The result belongs to the pipeline.
GstElement* get_child(GstElement* pipeline, const char* name) {
  g_autoptr(GstElement) element = gst_bin_get_by_name(GST_BIN(pipeline), name);
  return element;
}

guint64 get_frame_count(GstElement* pipeline) {
  g_autoptr(GstStructure) stats = nullptr;
  g_object_get(get_child(pipeline, "last"), "stats", &stats, nullptr);
  guint64 frames = 0;
  gst_structure_get_uint64(stats, "frames", &frames);
  return frames;
}

// Waits up to 200 ms for EOS. Exits on an error.
bool poll_eos(GstElement* pipeline) {
  g_autoptr(GstMessage) message =
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), 200 * GST_MSECOND,
                                 static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
  if (message && GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
    g_autoptr(GError) error = nullptr;
    gst_message_parse_error(message, &error, nullptr);
    if (g_error_matches(error, GST_STREAM_ERROR, GST_STREAM_ERROR_FAILED)) {
      g_prefix_error(&error, "The file has no video that can be decoded: ");
    }
    gst_element_set_state(pipeline, GST_STATE_NULL);
    exit_on_error(error);
  }
  return message != nullptr;
}

void place_beside_original(GstPad* original, GParamSpec* /*caps*/, GstElement* mixer) {
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(original);
  GstVideoInfo info;
  if (!caps || !gst_video_info_from_caps(&info, caps)) return;
  gst_child_proxy_set(GST_CHILD_PROXY(mixer), "sink_1::xpos", info.width, "sink_2::xpos",
                      info.width + info.width * 3 / 4, nullptr);
}

GstElement* make_comparison(const char* file) {
  GstElement* pipeline = parse_pipeline(
      std::string(file ? "uridecodebin name=source ! videoconvert ! videoflip video-direction=auto"
                       : "appsrc name=source") +
      " ! videoconvertscale ! video/x-raw,format=RGBA,pixel-aspect-ratio=1/1 ! tee name=before"
      " compositor name=mixer background=black ! tee name=both"
      " before. ! queue ! mixer.sink_0"
      " before. ! queue ! fakesink name=original"
      " before. ! queue !" +
      kDenoiseAndGrade +
      "! tee name=after"
      " after. ! queue ! mixer.sink_1"
      " after. ! queue !" +
      kReduce +
      "! mixer.sink_2"
      " both. ! queue ! fakesink name=still"
      " both. ! queue ! videoconvert ! video/x-raw,format=I420"
      " ! vp8enc deadline=1 cpu-used=8 target-bitrate=16000000 ! webmmux ! filesink location=" +
      kVideoPath);
  if (file) {
    g_autofree char* uri = gst_filename_to_uri(file, nullptr);
    g_object_set(get_child(pipeline, "source"), "uri", uri, nullptr);
  } else {
    feed_noisy_scene(get_child(pipeline, "source"));
  }
  g_autoptr(GstPad) original = gst_element_get_static_pad(get_child(pipeline, "before"), "sink");
  g_signal_connect(original, "notify::caps", G_CALLBACK(place_beside_original),
                   get_child(pipeline, "mixer"));
  return pipeline;
}

GstSample* get_last_sample(GstElement* pipeline, const char* sink) {
  GstSample* sample = nullptr;
  g_object_get(get_child(pipeline, sink), "last-sample", &sample, nullptr);
  return sample;
}

void save_picture(GstSample* sample) {
  g_autoptr(GError) error = nullptr;
  g_autoptr(GstCaps) png = gst_caps_new_empty_simple("image/png");
  g_autoptr(GstSample) encoded = gst_video_convert_sample(sample, png, GST_CLOCK_TIME_NONE, &error);
  exit_on_error(error);
  g_autofree gpointer bytes = nullptr;
  gsize size = 0;
  gst_buffer_extract_dup(gst_sample_get_buffer(encoded), 0, G_MAXSIZE, &bytes, &size);
  g_file_set_contents(kPicturePath, static_cast<char*>(bytes), static_cast<gssize>(size), &error);
  exit_on_error(error);
}

// Decoding and encoding take longer than filtering, so this repeats one frame without them.
double measure_filter_rate(GstSample* frame) {
  g_autoptr(GstElement) pipeline =
      parse_pipeline(std::string("appsrc name=source format=time ! imagefreeze !") +
                     kDenoiseAndGrade + "!" + kReduce + "! fakesink");
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  gst_app_src_push_sample(GST_APP_SRC(get_child(pipeline, "source")), frame);
  const auto run_until = [&](guint64 frames, gint64 time) {
    while (!poll_eos(pipeline) &&
           (get_frame_count(pipeline) < frames || g_get_monotonic_time() < time)) {
    }
    return std::pair(get_frame_count(pipeline), g_get_monotonic_time());
  };
  const auto [first, start] = run_until(5, 0);
  const auto [last, end] = run_until(first + 5, start + G_USEC_PER_SEC);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return static_cast<double>(last - first) * G_USEC_PER_SEC / static_cast<double>(end - start);
}

}  // namespace

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  const char* file = argc > 1 ? argv[1] : nullptr;
  if (argc > 2 || (file && !g_file_test(file, G_FILE_TEST_IS_REGULAR))) {
    g_printerr("'%s' is not one file. Usage: demo [VIDEO]\n", file);
    return 2;
  }
  g_mkdir_with_parents(kOutputDirectory, 0777);
  g_autoptr(GstElement) pipeline = make_comparison(file);
  g_print("Starting; the first run compiles the kernels.\n");
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstSample) still = nullptr;
  for (bool ended = false; !ended;) {
    ended = poll_eos(pipeline);
    gint64 position = 0;
    gint64 duration = 0;
    gst_element_query_position(get_child(pipeline, "still"), GST_FORMAT_TIME, &position);
    gst_element_query_duration(get_child(pipeline, "original"), GST_FORMAT_TIME, &duration);
    const gint64 percent = ended ? 100 : duration > 0 ? 100 * position / duration : 0;
    g_print("\r%3" G_GINT64_FORMAT "%%  %" G_GUINT64_FORMAT " frames", percent,
            get_frame_count(pipeline));
    if (!still && percent >= 50) still = get_last_sample(pipeline, "still");
  }
  g_autoptr(GstSample) original = get_last_sample(pipeline, "original");
  g_autofree char* device = nullptr;
  g_object_get(get_child(pipeline, "first"), "device-name", &device, nullptr);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  if (!still || !original) {
    g_printerr("\nThe file has no video frames.\n");
    return 1;
  }
  save_picture(still);
  g_print("\nWrote %s and %s\nDevice: %s\n", kVideoPath, kPicturePath, device);
  g_print("The four filters alone: %.0f frames a second\n", measure_filter_rate(original));
  return 0;
}
