// One step up a Gaussian pyramid: inserts zeros between the pixels, and blurs with the binomial
// filter. With src1, the level of a Laplacian pyramid: src1 minus that, about the middle code.

#include "common/baseline.clh"
#include "pyramid/binomial.clh"

#ifdef src1_BYTES
#define SOURCES READS(src0), READS(src1)
#else
#define SOURCES READS(src0)
#endif

KERNEL pyrup_baseline(SOURCES, WRITES(dst0)) {
  const int2 position = get_position();
  if (is_outside(position, dst0)) return;
  int4 sum = 0;
  for (int j = position.y % 2; j < 5; j += 2) {
    for (int i = position.x % 2; i < 5; i += 2) {
      // As in OpenCV, the left and top edges are reflected, and the other two replicated.
      const int2 tap = convert_int2(abs((position + (int2)(i - 2, j - 2)) / 2));
      sum +=
          get_binomial_weight(i) * get_binomial_weight(j) * read_pixel(PASS(src0), tap, REPLICATE);
    }
  }
  int4 result = (sum + 32) >> 6;
#ifdef src1_BYTES
  const int4 fine = unpack_pixel(LOAD_PIXEL(src1, position.x, MIN(position.y, src1.height - 1)));
  result = fine - result + (1 << (src0_DEPTH - 1));
#endif
  write_pixel(PASS(dst0), position, result);
}
