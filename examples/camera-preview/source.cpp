#include "source.hpp"

#include <string>

namespace {

bool set_option_error(GError** error, const char* message) {
  g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_BAD_VALUE, message);
  return false;
}

std::string get_camera_caps(const std::string& format, int width) {
  const std::string size = ",width=[1," + std::to_string(width) + "]";
  std::string yuy2 = "video/x-raw,format=YUY2" + size;
  std::string mjpeg = "image/jpeg" + size;
  if (format == "yuy2") return yuy2;
  if (format == "mjpeg") return mjpeg;
  // USB 2 limits large uncompressed frames to a low frame rate.
  return yuy2 + ",framerate=[24/1,1000/1];" + mjpeg + ";video/x-raw" + size;
}

std::string describe_test_source(const std::string& format, int width) {
  return "videotestsrc is-live=true ! video/x-raw,format=YUY2,framerate=30/1,width=" +
         std::to_string(width) + ",height=" + std::to_string(width * 9 / 16) +
         (format == "mjpeg" ? " ! jpegenc" : "");
}

}  // namespace

bool is_camera_error(GstMessage* message) {
  return g_strcmp0(GST_MESSAGE_SRC_NAME(message), "camera") == 0;
}

bool add_source(const SourceOptions& options, GstElement* pipeline, GstElement* decoder,
                GError** error) {
  const std::string kind = options.kind ? options.kind : "v4l2";
  const std::string format = options.format ? options.format : "auto";
  if (kind != "v4l2" && kind != "pipewire" && kind != "test")
    return set_option_error(error, "--source is v4l2, pipewire or test");
  if (format != "auto" && format != "yuy2" && format != "mjpeg")
    return set_option_error(error, "--format is auto, yuy2 or mjpeg");
  if (options.width < 16) return set_option_error(error, "--width is at least 16");

  const std::string camera =
      kind == "test" ? describe_test_source(format, options.width) : kind + "src name=camera";
  const std::string description = options.file ? "filesrc name=file"
                                               : camera + " ! capsfilter caps=\"" +
                                                     get_camera_caps(format, options.width) + "\"";
  GstElement* source = gst_parse_bin_from_description_full(description.c_str(), TRUE, nullptr,
                                                           GST_PARSE_FLAG_FATAL_ERRORS, error);
  if (!source) return false;
  gst_bin_add(GST_BIN(pipeline), source);
  g_autoptr(GstElement) device =
      gst_bin_get_by_name(GST_BIN(source), options.file ? "file" : "camera");
  if (options.file) {
    g_object_set(device, "location", options.file, nullptr);
  } else if (device && options.camera) {
    g_object_set(device, kind == "v4l2" ? "device" : "target-object", options.camera, nullptr);
  }
  return gst_element_link(source, decoder) ||
         set_option_error(error, "The source cannot be linked");
}
