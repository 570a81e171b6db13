// Finds a still picture in each frame of a video, and draws its outline.
#include <gst/app/app.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <string>

#include "matching.hpp"

namespace {

constexpr const char* kDecode =
    "filesrc name=file ! decodebin ! videoconvert ! video/x-raw,format=RGBA ! ";

void exit_on_error(const GError* error) {
  if (!error) return;
  g_printerr("%s\n", error->message);
  std::exit(1);
}

GstElement* open_file(const char* path, const std::string& rest) {
  g_autoptr(GError) error = nullptr;
  GstElement* pipeline = gst_parse_launch((kDecode + rest).c_str(), &error);
  exit_on_error(error);
  gst_child_proxy_set(GST_CHILD_PROXY(pipeline), "file::location", path, nullptr);
  return pipeline;
}

// Plays until a message of type `end`, and exits on an error.
void play_until(GstElement* pipeline, GstMessageType end, const char* path) {
  gst_element_set_state(pipeline, GST_STATE_PLAYING);
  g_autoptr(GstMessage) message =
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline), GST_CLOCK_TIME_NONE,
                                 static_cast<GstMessageType>(end | GST_MESSAGE_ERROR));
  if (GST_MESSAGE_TYPE(message) != GST_MESSAGE_ERROR) return;
  g_autoptr(GError) error = nullptr;
  gst_message_parse_error(message, &error, nullptr);
  g_prefix_error(&error, "%s: ", path);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  exit_on_error(error);
}

GstSample* describe_picture(const char* path) {
  g_autoptr(GstElement) pipeline =
      open_file(path, "clsift first-octave=-1 max-features=1500 ! appsink name=sink");
  play_until(pipeline, GST_MESSAGE_ASYNC_DONE, path);
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  GstSample* sample = gst_app_sink_pull_sample(GST_APP_SINK(sink));
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return sample;
}

void draw_line(const GstVideoFrame& frame, Point from, Point to) {
  const double steps = std::min(std::hypot(to.x - from.x, to.y - from.y), 1e5);
  for (int step = 0; step < steps; ++step) {
    for (int i = 0; i < 9; ++i) {
      const int row = i / 3;
      const double x = std::round(from.x + (to.x - from.x) * step / steps) + i % 3 - 1;
      const double y = std::round(from.y + (to.y - from.y) * step / steps) + row - 1;
      if (!(x >= 0 && y >= 0 && x < frame.info.width && y < frame.info.height)) continue;
      constexpr std::array<guint8, 4> kGreen{0, 255, 0, 255};
      std::memcpy(static_cast<guint8*>(frame.data[0]) +
                      static_cast<size_t>(y) * frame.info.stride[0] + static_cast<size_t>(x) * 4,
                  kGreen.data(), kGreen.size());
    }
  }
}

struct Search {
  Features picture;
  std::array<Point, 4> corners;
  int frame_count = 0;
  int found_count = 0;
};

GstPadProbeReturn outline_picture(GstPad* pad, GstPadProbeInfo* probe, gpointer data) {
  Search& search = *static_cast<Search*>(data);
  ++search.frame_count;
  const auto map = find_homography(search.picture, Features(GST_PAD_PROBE_INFO_BUFFER(probe)));
  if (!map) return GST_PAD_PROBE_OK;
  ++search.found_count;
  std::array<Point, 4> corners{};
  std::ranges::transform(search.corners, corners.begin(), *map);
  g_print("frame %d:", search.frame_count);
  for (const Point corner : corners)
    g_print(" (%ld, %ld)", std::lround(corner.x), std::lround(corner.y));
  g_print("\n");

  probe->data = gst_buffer_make_writable(GST_PAD_PROBE_INFO_BUFFER(probe));
  g_autoptr(GstCaps) caps = gst_pad_get_current_caps(pad);
  GstVideoInfo info;
  GstVideoFrame frame;
  if (gst_video_info_from_caps(&info, caps) &&
      gst_video_frame_map(&frame, &info, GST_PAD_PROBE_INFO_BUFFER(probe), GST_MAP_READWRITE)) {
    for (size_t i = 0; i < 4; ++i) draw_line(frame, corners[i], corners[(i + 1) % 4]);
    gst_video_frame_unmap(&frame);
  }
  return GST_PAD_PROBE_OK;
}

}  // namespace

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  if (argc != 3 && argc != 4) {
    g_printerr(
        "Usage: find-picture PICTURE VIDEO [OUTPUT.webm]\nWithout an output it opens a window.\n");
    return 2;
  }
  g_autoptr(GstSample) picture = describe_picture(argv[1]);
  GstVideoInfo info;
  gst_video_info_from_caps(&info, gst_sample_get_caps(picture));
  const double right = info.width - 1;
  const double bottom = info.height - 1;
  Search search{Features(gst_sample_get_buffer(picture)),
                {{{0, 0}, {right, 0}, {right, bottom}, {0, bottom}}}};
  if (search.picture.points().size() < 12) {
    g_printerr("%s has too little detail to be found.\n", argv[1]);
    return 1;
  }

  g_autoptr(GstElement) pipeline = open_file(
      argv[2],
      std::string("clsift max-features=3000 ! queue ! videoconvert name=after ! ") +
          (argc == 4 ? "vp8enc deadline=1 target-bitrate=8000000 ! webmmux ! filesink name=output"
                     : "autovideosink"));
  if (argc == 4)
    gst_child_proxy_set(GST_CHILD_PROXY(pipeline), "output::location", argv[3], nullptr);
  g_autoptr(GstElement) after = gst_bin_get_by_name(GST_BIN(pipeline), "after");
  g_autoptr(GstPad) pad = gst_element_get_static_pad(after, "sink");
  gst_pad_add_probe(pad, GST_PAD_PROBE_TYPE_BUFFER, outline_picture, &search, nullptr);
  play_until(pipeline, GST_MESSAGE_EOS, argv[2]);
  gst_element_set_state(pipeline, GST_STATE_NULL);
  g_print("Found in %d of %d frames\n", search.found_count, search.frame_count);
  return 0;
}
