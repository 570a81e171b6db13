// Frames as plain samples, and their conversion to and from GstBuffers.
#pragma once

#include <gst/video/video.h>

#include <array>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "gst/support/ref.hpp"

namespace gstcl::test {

struct Size {
  int width;
  int height;
};

// Components are in GStreamer's order: R, G, B, A or Y, U, V. The padding of RGBx counts as A.
struct Component {
  Size size;
  std::vector<guint16> samples;

  guint16& at(int x, int y) { return samples[static_cast<size_t>(y) * size.width + x]; }
  int at(int x, int y) const { return samples[static_cast<size_t>(y) * size.width + x]; }
};

struct Picture {
  Picture(GstVideoFormat format, Size size);

  GstVideoFormat format() const { return info.finfo->format; }
  Size size() const { return {info.width, info.height}; }
  int max() const { return (1 << info.finfo->depth[0]) - 1; }
  bool is_rgb() const { return GST_VIDEO_INFO_IS_RGB(&info); }
  bool is_yuv() const { return GST_VIDEO_INFO_IS_YUV(&info); }
  std::string caps(const char* feature = nullptr) const;

  // Sets each sample to `value(component, x, y)`.
  Picture& fill(const std::function<double(int, int, int)>& value);
  bool operator==(const Picture& other) const;

  GstVideoInfo info{};
  std::vector<Component> components;
};

inline double get_display_aspect(const GstVideoInfo& info) {
  return 1.0 * info.width * info.par_n / info.height / info.par_d;
}

class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}
  int between(int low, int high) { return std::uniform_int_distribution(low, high)(engine_); }
  double between(double low, double high) {
    return std::uniform_real_distribution(low, high)(engine_);
  }
  double gaussian() { return gaussian_(engine_); }
  // Biased towards small dimensions, where most pixels are at a border.
  Size size(int longest);

 private:
  std::mt19937 engine_;
  std::normal_distribution<double> gaussian_;
};

Picture noise(GstVideoFormat format, Size size, Random& random);
// Gradients, edges and light noise, like a camera's frame.
Picture scene(GstVideoFormat format, Size size, Random& random);
// Overlapping spots of many sizes, which have keypoints at every scale.
Picture spots(GstVideoFormat format, Size size, Random& random);

// The formats in the sink pad template of the element `factory_name`.
std::vector<GstVideoFormat> list_template_formats(const char* factory_name);

struct Packing {
  int row_padding = 0;
  int offset = 0;
  bool separate_planes = false;
  bool bottom_up = false;
};

// With the default packing there is no video meta.
Ref<GstBuffer> to_buffer(const Picture& picture, Packing packing = {});
void write_into(GstBuffer* buffer, const Picture& picture);
Picture from_buffer(GstBuffer* buffer, const GstCaps* caps);

}  // namespace gstcl::test
