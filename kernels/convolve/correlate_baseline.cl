// Correlation with a kernel of any size: sum(weight * sample) + bias. Alpha is kept.

#include "common/baseline.clh"
#include "convolve/samples.clh"
#include "convolve/weights.h"

INLINE float get_weight(constant float* weights, WeightLayout layout, int2 radius, int dx, int dy) {
  weights += WEIGHT_PITCH / 2;
  if (layout == SEPARABLE_WEIGHTS) return weights[dx] * weights[WEIGHT_PITCH + dy];
  return layout == ROW_MAJOR_WEIGHTS ? weights[(radius.y + dy) * WEIGHT_PITCH + dx]
                                     : weights[(radius.x + dx) * WEIGHT_PITCH + dy];
}

// With `is_magnitude`, the result is the length of the sums for the kernel and for its transpose.
KERNEL correlate_baseline(READS(src0), WRITES(dst0), constant float* weights, int2 radius,
                          float bias, int border, int layout, int is_magnitude) {
  const int2 position = get_position();
  if (is_outside(position, dst0)) return;
  Colors sum = broadcast_colors(0);
  Colors transposed_sum = broadcast_colors(0);
  for (int dy = -radius.y; dy <= radius.y; ++dy) {
    const int y = border_far(position.y + dy, src0.height, border);
    // Summing each row apart keeps the rounding error of a large kernel small.
    Colors row_sum = broadcast_colors(0);
    for (int dx = -radius.x; dx <= radius.x; ++dx) {
      const Colors tap =
          to_colors(src0, LOAD_PIXEL(src0, border_far(position.x + dx, src0.width, border), y));
      add_colors(&row_sum, tap, get_weight(weights, layout, radius, dx, dy));
      if (is_magnitude)
        add_colors(&transposed_sum, tap, get_weight(weights, layout, radius, dy, dx));
    }
    add_colors(&sum, row_sum, 1);
  }
  REPEAT(c, COLORS) {
    sum.color[c] =
        (is_magnitude ? hypot(sum.color[c], transposed_sum.color[c]) : sum.color[c]) + bias;
  }
  const Pixel original = LOAD_PIXEL(src0, position.x, MIN(position.y, src0.height - 1));
  STORE_PIXEL(dst0, position.x, position.y, to_pixels(sum, original));
}
