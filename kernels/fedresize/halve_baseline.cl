// The mean of each 2x2 block.

#include "common/baseline.clh"

KERNEL halve_baseline(READS(src0), WRITES(dst0)) {
  const int2 position = get_position();
  if (is_outside(position, dst0)) return;
  int4 sum = 0;
  for (int j = 0; j < 2; ++j) {
    for (int i = 0; i < 2; ++i)
      sum += read_pixel(PASS(src0), 2 * position + (int2)(i, j), REPLICATE);
  }
  write_pixel(PASS(dst0), position, (sum + 2) >> 2);
}
