// Swaps the rows and columns of a plane. Each work-item writes SPAN by ROWS pixels, so that it uses
// more than one pixel of each cache line that it reads. It also serves as the baseline kernel.

#include "common/plane.clh"

KERNEL transpose(READS(src0), WRITES(dst0)) {
  const int end_column = MIN(FIRST_COLUMN + SPAN, dst0.width);
  for (int y = FIRST_ROW; y < MIN(FIRST_ROW + ROWS, dst0.height); ++y) {
    for (int x = FIRST_COLUMN; x < end_column; ++x) STORE_PIXEL(dst0, x, y, LOAD_PIXEL(src0, y, x));
  }
}
