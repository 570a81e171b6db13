// The mean of each 2x2 block.

#include "common/pairs.clh"

INLINE void halve_block(READS(src0), WRITES(dst0), int x, int y, bool is_interior) {
  Pixels result[ROWS];
  REPEAT(i, ROWS) {
    Sums sums[PARTS] = {0};
    REPEAT(row_offset, 2) {
      const int row = border_near(2 * (y + i) + row_offset, src0.height, REPLICATE);
      const Pairs pairs = load_pairs(PASS(src0), 2 * x, row, is_interior, REPLICATE);
      REPEAT(part, PARTS) sums[part] += weigh_pairs(pairs, part, 1, 1);
    }
    REPEAT(part, PARTS) sums[part] = divide(sums[part], 2);
    result[i] = join_parts(sums);
  }
  REPEAT(i, ROWS) STORE(dst0, x, y + i, result[i]);
}

KERNEL halve(READS(src0), WRITES(dst0)) {
  FOR_EACH_RUN(x, y, dst0) {
    REPEAT(i, 2 * ROWS) PREFETCH_AT(src0, 2 * x, 2 * (y + ROWS) + i);
    REPEAT(i, ROWS) PREFETCH_AT(dst0, x, y + ROWS + i);
    SPLIT_ON(IS_INTERIOR(src0, 2 * x, 2 * LANES),
             halve_block(PASS(src0), PASS(dst0), x, y, CONDITION));
  }
}
