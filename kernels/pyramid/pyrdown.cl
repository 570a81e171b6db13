// One level of a Gaussian pyramid.

#include "pyramid/pyrdown.clh"

INLINE void reduce_block(READS(src0), WRITES(dst0), int x, int y, bool is_interior) {
  Block block;
  sum_block(PASS(src0), x, y, &block, is_interior);
  // Rows outside the plane are stored to the last row, which is then overwritten. Branches would
  // cause register spills on a CPU.
  UNROLL
  for (int i = ROWS - 1; i >= 0; --i) {
    STORE_AT(dst0, x, MIN(y + i, dst0.height - 1), block.rows[i], is_interior);
  }
}

KERNEL pyrdown(READS(src0), WRITES(dst0)) {
  FOR_EACH_RUN(x, y, dst0) {
    const bool is_interior =
        CPU ? x > 0 && IS_INTERIOR(src0, 2 * x, 2 * LANES + 2)
            : IS_INTERIOR(src0, 2 * x, 2 * LANES) && IS_INTERIOR(dst0, x, LANES);
    REPEAT(i, 2 * ROWS) PREFETCH_AT(src0, 2 * x, 2 * (y + ROWS + 1) + i);
    SPLIT_ON(is_interior, reduce_block(PASS(src0), PASS(dst0), x, y, CONDITION));
  }
}
