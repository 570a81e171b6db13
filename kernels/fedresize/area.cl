// Resizes to any size: each output pixel is the mean of the input under it, weighted by overlap.

#include "common/plane.clh"
#include "fedresize/area.clh"

#if CPU
#include "fedresize/area_columns.clh"
#else
#include "fedresize/area_tiles.clh"
#endif

// `taps` is the maximum number of input pixels that one output pixel overlaps.
KERNEL area(READS(src0), WRITES(dst0), AreaAxis horizontal, AreaAxis vertical, int2 taps,
            int group_columns) {
#if CPU
  if (FIRST_ROW < dst0.height) resize(PASS(src0), PASS(dst0), horizontal, vertical, taps);
#else
  LOCAL Tile tile[1];
  resize(PASS(src0), PASS(dst0), horizontal, vertical, taps, group_columns, tile);
#endif
}
