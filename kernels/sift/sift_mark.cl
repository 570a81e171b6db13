// Draws each keypoint as a circle of twice its sigma, with a line in its direction.

#include "sift/sift.clh"

#include "sift/paint.clh"

INLINE void draw_point(WRITES(dst0), float2 point, float2 scale, float4 color) {
  const int2 at = convert_int2_rtn((point + 0.5f) * scale);
  if (at.x >= 0 && at.y >= 0) store_codes(PASS(dst0), at.x, at.y, color);
}

// `scale` is the ratio of the plane size to the frame size.
KERNEL sift_mark(WRITES(dst0), global const uint* list, uint capacity, float2 scale, float4 color) {
  FOR_EACH_BY_GROUP(k, get_list_length(list, capacity)) {
    const Keypoint point = ((global const Keypoint*)(list + 1))[k];
    const float2 centre = (float2)(point.x, point.y);
    const float radius = 2 * point.sigma;
    const int steps = (int)(TWO_PI * radius) + 1;
    const float2 line = (float2)(cos(point.angle), sin(point.angle)) * radius;
    for (int i = LOCAL_INDEX; i < steps; i += LOCAL_SIZE) {
      const float fraction = (float)i / steps;
      draw_point(PASS(dst0),
                 centre + (float2)(cos(TWO_PI * fraction), sin(TWO_PI * fraction)) * radius, scale,
                 color);
      draw_point(PASS(dst0), centre + line * fraction, scale, color);
    }
  }
}
