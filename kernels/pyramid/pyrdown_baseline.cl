// One step down a Gaussian pyramid: blurs with the binomial filter, and keeps every second pixel.

#include "common/baseline.clh"
#include "pyramid/binomial.clh"

KERNEL pyrdown_baseline(READS(src0), WRITES(dst0)) {
  const int2 position = get_position();
  if (is_outside(position, dst0)) return;
  int4 sum = 0;
  for (int j = 0; j < 5; ++j) {
    for (int i = 0; i < 5; ++i) {
      const int weight = get_binomial_weight(i) * get_binomial_weight(j);
      sum += weight * read_pixel(PASS(src0), 2 * position + (int2)(i - 2, j - 2), REFLECT_101);
    }
  }
  write_pixel(PASS(dst0), position, (sum + 128) >> 8);
}
