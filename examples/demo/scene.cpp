#include "scene.hpp"

#include <gst/app/app.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

namespace {

constexpr int kWidth = 640;
constexpr int kHeight = 360;
constexpr int kFrameRate = 30;
constexpr int kFrameCount = 5 * kFrameRate;

std::array<float, 3> compute_color(float x, float y, float time) {
  for (const float hill : {2.0F, 1.0F, 0.0F}) {
    const float scrolled_x = x + 20 * time * (hill + 1);
    const float ridge = 190 + 50 * hill + 22 * std::sin(scrolled_x / (70 - 12 * hill) + 2 * hill) +
                        5 * std::sin(scrolled_x / 13);
    if (y > ridge) return {95 - 30 * hill, 140 - 25 * hill, 150 - 50 * hill};
  }
  if (std::hypot(x - 420, y - 70 - 8 * time) < 38) return {255, 235, 170};
  return {90 + 0.75F * y, 150 + 0.25F * y, 230 - 0.3F * y};
}

void push_frame(GstAppSrc* source, guint /*bytes*/, gpointer /*data*/) {
  static int frame = 0;
  static std::minstd_rand random;
  if (frame == kFrameCount) {
    gst_app_src_end_of_stream(source);
    return;
  }
  constexpr gsize kSize = gsize{4} * kWidth * kHeight;
  auto* const pixels = static_cast<guint8*>(g_malloc(kSize));
  guint8* sample = pixels;
  std::normal_distribution<float> noise(0, 9);
  for (int y = 0; y < kHeight; ++y) {
    for (int x = 0; x < kWidth; ++x) {
      const float grain = noise(random);
      for (const float level : compute_color(x, y, static_cast<float>(frame) / kFrameRate)) {
        *sample++ = static_cast<guint8>(std::clamp(level + grain, 0.0F, 255.0F));
      }
      *sample++ = 255;
    }
  }
  GstBuffer* buffer = gst_buffer_new_wrapped(pixels, kSize);
  GST_BUFFER_PTS(buffer) = frame++ * GST_SECOND / kFrameRate;
  GST_BUFFER_DURATION(buffer) = GST_SECOND / kFrameRate;
  gst_app_src_push_buffer(source, buffer);
}

}  // namespace

void feed_noisy_scene(GstElement* source) {
  g_autoptr(GstCaps) caps = gst_caps_new_simple(
      "video/x-raw", "format", G_TYPE_STRING, "RGBA", "width", G_TYPE_INT, kWidth, "height",
      G_TYPE_INT, kHeight, "framerate", GST_TYPE_FRACTION, kFrameRate, 1, nullptr);
  g_object_set(source, "caps", caps, "format", GST_FORMAT_TIME, "duration",
               kFrameCount * GST_SECOND / kFrameRate, nullptr);
  GstAppSrcCallbacks callbacks{push_frame};
  gst_app_src_set_callbacks(GST_APP_SRC(source), &callbacks, nullptr, nullptr);
}
