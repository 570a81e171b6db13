// The bilateral filter: the mean of a circular window, in which a neighbor's weight falls with its
// distance and with its difference in color.

#include "bilateral/bilateral.clh"
#include "common/baseline.clh"

KERNEL bilateral_baseline(SOURCE, DESTINATION, float scale, float space, int radius, int border) {
  const int2 position = get_position();
  if (is_outside(position, dst0)) return;
  const Window window = {radius, border, scale};
  const Samples center =
      load_samples(PASS_SOURCE, window, position.x, border_far(position.y, src0.height, border));
  Mean mean = {0};
  for (int dy = -radius; dy <= radius; ++dy) {
    const int y = border_far(position.y + dy, src0.height, border);
    for (int dx = -radius; dx <= radius; ++dx) {
      const int squared_distance = dx * dx + dy * dy;
      if (squared_distance > radius * radius) continue;
      const Samples tap = load_samples(PASS_SOURCE, window, position.x + dx, y);
      add_tap(&mean, tap, compute_tap_weight(tap, center, space * squared_distance));
    }
  }
  store_mean(PASS_DESTINATION, window, position.x, position.y, mean, false);
}
