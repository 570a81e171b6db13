// Copies a plane between buffers and images.

#include "common/plane.clh"

KERNEL copy(READS(src0), WRITES(dst0)) {
  FOR_EACH_RUN(x, y, dst0) {
    const int row = MIN(y, src0.height - 1);
    STORE(dst0, x, y, LOAD(src0, x, row, IS_INTERIOR(src0, x, LANES), REPLICATE));
  }
}
