// A live camera in a window, denoised and graded without leaving the GPU.
#include <gst/video/video.h>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "source.hpp"
#include "split.hpp"
#include "title.hpp"

namespace {

constexpr const char* kKeys =
    "Up/Down denoise, L look, -/+ its strength, R reload files\n"
    "S split, Left/Right move it, H hide this, Q quit";

constexpr const char* kPipeline =
    "decodebin name=decoder ! video/x-raw(ANY) ! glupload ! glcolorconvert"
    " ! video/x-raw(memory:GLMemory),format=RGBA"
    " ! cldenoise name=denoise ! clkernel name=effect ! cllut name=grade"
    " ! video/x-raw(memory:GLMemory)"
    " ! textoverlay name=status valignment=top halignment=left line-alignment=left"
    "   font-desc=\"Sans 11\" draw-outline=false draw-shadow=false"
    " ! glimagesink name=window";

constexpr const char* kTitle = "gst-clfilters camera preview";

// Each is a preset of cllut, or else a file.
struct Look {
  std::string name;
  std::string path;
};

// The first is the user's LUT, or else true colors.
std::vector<Look> list_looks(const char* lut_path) {
  std::vector<Look> looks{{"identity"},
                          {"sepia"},
                          {"teal-orange", LOOKS_DIRECTORY "/teal-orange.cube"},
                          {"bleach", LOOKS_DIRECTORY "/bleach.cube"},
                          {"faded", LOOKS_DIRECTORY "/faded.cube"},
                          {"grayscale"}};
  if (lut_path) looks.insert(looks.begin(), {"your LUT", lut_path});
  return looks;
}

class Preview {
 public:
  // Both paths can be null.
  Preview(GstElement* pipeline, const char* lut_path, const char* kernel_path)
      : pipeline_(pipeline),
        looks_(list_looks(lut_path)),
        kernel_path_(kernel_path),
        split_(get_pad("denoise", "sink"), get_pad("grade", "src")) {
    gst_pad_add_probe(get_pad("window", "sink"), GST_PAD_PROBE_TYPE_BUFFER, count_frame, this,
                      nullptr);
    gst_bus_add_watch(GST_ELEMENT_BUS(pipeline), on_message, this);
    g_timeout_add(kStatusMilliseconds, show_status, this);
    apply_settings();
    load_files();
  }

  // False if the pipeline posts an error.
  bool run() {
    g_autoptr(GMainLoop) loop = loop_ = g_main_loop_new(nullptr, FALSE);
    gst_element_set_state(pipeline_, GST_STATE_PLAYING);
    g_main_loop_run(loop);
    gst_element_set_state(pipeline_, GST_STATE_NULL);
    gst_bus_remove_watch(GST_ELEMENT_BUS(pipeline_));
    return !failed_;
  }

 private:
  static constexpr guint kStatusMilliseconds = 500;

  // These two return pointers that the pipeline owns.
  GstElement* get_element(const char* name) const {
    g_autoptr(GstElement) found = gst_bin_get_by_name(GST_BIN(pipeline_), name);
    return found;
  }
  GstPad* get_pad(const char* element_name, const char* name) const {
    g_autoptr(GstPad) found = gst_element_get_static_pad(get_element(element_name), name);
    return found;
  }

  void apply_settings() const {
    g_object_set(get_element("denoise"), "strength", denoise_, "chroma-strength", denoise_,
                 nullptr);
    g_object_set(get_element("status"), "silent", is_overlay_hidden_, nullptr);
    g_object_set(get_element("grade"), "strength", strength_, nullptr);
  }

  void apply_look() const {
    const auto& [name, path] = looks_[look_];
    gst_util_set_object_arg(G_OBJECT(get_element("grade")), path.empty() ? "preset" : "location",
                            (path.empty() ? name : path).c_str());
  }

  void load_files() const {
    g_object_set(get_element("effect"), "location", kernel_path_, nullptr);
    apply_look();
  }

  void handle_key(const std::string& key) {
    const auto direction = [&](const char* less, const char* more) {
      return (key == more) - (key == less);
    };
    denoise_ = std::clamp(denoise_ + 0.25 * direction("Down", "Up"), 0.0, 4.0);
    strength_ =
        std::clamp(strength_ + 0.1 * (direction("minus", "plus") + (key == "equal")), 0.0, 1.0);
    split_.position = std::clamp(split_.position + 0.05 * direction("Left", "Right"), 0.0, 1.0);
    if (key == "l") {
      look_ = (look_ + 1) % looks_.size();
      apply_look();
    }
    if (key == "r") load_files();
    if (key == "h") is_overlay_hidden_ = !is_overlay_hidden_;
    if (key == "s") split_.position = split_.position > 0 ? 0 : 0.5;
    if (key == "q" || key == "Escape") g_main_loop_quit(loop_);
    apply_settings();
  }

  // The sink posts the key events that nothing upstream handles.
  static gboolean on_message(GstBus* /*bus*/, GstMessage* message, gpointer data) {
    auto& self = *static_cast<Preview*>(data);
    g_autoptr(GstEvent) event = nullptr;
    const char* key = nullptr;
    if (gst_navigation_message_get_type(message) == GST_NAVIGATION_MESSAGE_EVENT &&
        gst_navigation_message_parse_event(message, &event) &&
        gst_navigation_event_get_type(event) == GST_NAVIGATION_EVENT_KEY_PRESS &&
        gst_navigation_event_parse_key_event(event, &key)) {
      self.handle_key(key);
    }
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_ERROR) {
      g_autoptr(GError) error = nullptr;
      gst_message_parse_error(message, &error, nullptr);
      // That is also how the sink reports that its window was closed.
      self.failed_ = self.total_frames_ == 0 ||
                     !g_error_matches(error, GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND);
      g_printerr("%s\n", error->message);
      if (is_camera_error(message)) g_printerr("%s\n", kNoCameraAdvice);
    }
    if (GST_MESSAGE_TYPE(message) == GST_MESSAGE_WARNING) {
      g_autoptr(GError) warning = nullptr;
      gst_message_parse_warning(message, &warning, nullptr);
      g_printerr("%s\n", warning->message);
    }
    if (GST_MESSAGE_TYPE(message) & (GST_MESSAGE_ERROR | GST_MESSAGE_EOS))
      g_main_loop_quit(self.loop_);
    return G_SOURCE_CONTINUE;
  }

  // A camera frame's timestamp is its capture time.
  static GstPadProbeReturn count_frame(GstPad* /*pad*/, GstPadProbeInfo* probe, gpointer data) {
    auto& self = *static_cast<Preview*>(data);
    const GstClockTime now = gst_element_get_current_running_time(self.pipeline_);
    const GstClockTime captured = GST_BUFFER_PTS(GST_PAD_PROBE_INFO_BUFFER(probe));
    if (GST_CLOCK_TIME_IS_VALID(now) && now > captured) self.latency_ = now - captured;
    ++self.total_frames_;
    return GST_PAD_PROBE_OK;
  }

  static gboolean show_status(gpointer data) {
    auto& self = *static_cast<Preview*>(data);
    g_autoptr(GstStructure) stats = nullptr;
    g_object_get(self.get_element("denoise"), "stats", &stats, nullptr);
    double sigma = 0;
    gst_structure_get_double(stats, "noise-sigma", &sigma);
    const int frames = self.total_frames_ - self.reported_frames_;
    self.reported_frames_ += frames;
    if (frames > 0 && !self.has_title_)
      self.has_title_ = set_window_title(self.get_element("window"), kTitle);
    g_autofree char* status = g_strdup_printf(
        "<span background='black'>%.0f fps, %.1f ms since capture, %s\n"
        "noise %.1f, denoise %.0f%%, %s %.0f%%\n%s</span>",
        frames * 1000.0 / kStatusMilliseconds, static_cast<double>(self.latency_) / GST_MSECOND,
        gst_structure_get_string(stats, "gl-route"), sigma, 100 * self.denoise_,
        self.looks_[self.look_].name.c_str(), 100 * self.strength_, kKeys);
    g_object_set(self.get_element("status"), "text", status, nullptr);
    return G_SOURCE_CONTINUE;
  }

  GstElement* const pipeline_;
  const std::vector<Look> looks_;
  const char* const kernel_path_;
  Split split_;
  GMainLoop* loop_ = nullptr;
  bool failed_ = false;
  bool has_title_ = false;

  double denoise_ = 1;
  bool is_overlay_hidden_ = false;
  size_t look_ = 0;
  double strength_ = 1;

  std::atomic<int> total_frames_ = 0;
  int reported_frames_ = 0;
  std::atomic<GstClockTime> latency_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  SourceOptions source;
  g_autofree char* lut_path = nullptr;
  g_autofree char* kernel_path = nullptr;
  const std::array<GOptionEntry, 8> options{{
      {"source", 0, 0, G_OPTION_ARG_STRING, &source.kind, "v4l2 (default), pipewire or test",
       "KIND"},
      {"camera", 0, 0, G_OPTION_ARG_FILENAME, &source.camera, "A /dev/video path or PipeWire node",
       "NAME"},
      {"format", 0, 0, G_OPTION_ARG_STRING, &source.format, "auto (default), yuy2 or mjpeg",
       "FORMAT"},
      {"width", 0, 0, G_OPTION_ARG_INT, &source.width, "The maximum frame width (1280)", "PIXELS"},
      {"file", 0, 0, G_OPTION_ARG_FILENAME, &source.file, "Play a video file instead", "PATH"},
      {"lut", 0, 0, G_OPTION_ARG_FILENAME, &lut_path, "Start with this LUT file", "PATH"},
      {"kernel", 0, 0, G_OPTION_ARG_FILENAME, &kernel_path, "Also run this function of clkernel",
       "PATH"},
  }};
  g_autoptr(GOptionContext) parser = g_option_context_new("- preview a filtered camera");
  g_option_context_set_description(parser, kKeys);
  g_option_context_add_main_entries(parser, options.data(), nullptr);
  g_option_context_add_group(parser, gst_init_get_option_group());
  g_autoptr(GError) error = nullptr;
  g_autoptr(GstElement) pipeline = nullptr;
  if (g_option_context_parse(parser, &argc, &argv, &error))
    pipeline = gst_parse_launch(kPipeline, &error);
  if (!error) {
    g_autoptr(GstElement) decoder = gst_bin_get_by_name(GST_BIN(pipeline), "decoder");
    // A camera's frame is shown as soon as it is ready; only a file needs pacing.
    gst_child_proxy_set(GST_CHILD_PROXY(pipeline), "window::sync", source.file != nullptr, nullptr);
    add_source(source, pipeline, decoder, &error);
  }
  if (error) {
    g_printerr("%s\n", error->message);
    return 2;
  }
  return Preview(pipeline, lut_path, kernel_path).run() ? 0 : 1;
}
