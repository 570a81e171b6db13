// Every second sample of every second row.

#include "common/plane.clh"

KERNEL sift_decimate(READS(src0), WRITES(dst0)) {
  FOR_EACH_RUN(x, y, dst0) {
    Pixels even, odd;
    LOAD_PAIRS(even, odd, src0, 2 * x, 2 * y, IS_INTERIOR(src0, 2 * x, 2 * LANES), REPLICATE);
    STORE(dst0, x, y, even);
  }
}
