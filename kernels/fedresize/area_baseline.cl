// Resizes to any size: each output pixel is the mean of the input under it, weighted by overlap.

#include "common/baseline.clh"
#include "fedresize/area.clh"

INLINE int get_overlap(Footprint footprint, int tap) {
  return get_remaining_length(footprint, tap) - get_remaining_length(footprint, tap + 1);
}

KERNEL area_baseline(READS(src0), WRITES(dst0), AreaAxis horizontal, AreaAxis vertical, int2 taps) {
  const int2 position = get_position();
  if (is_outside(position, dst0)) return;
  const Footprint columns = get_footprint(position.x, horizontal);
  const Footprint rows = get_footprint(position.y, vertical);
  long4 sum = 0;
  for (int j = 0; j < taps.y; ++j) {
    int4 row_sum = 0;
    for (int i = 0; i < taps.x; ++i) {
      row_sum += get_overlap(columns, i) *
                 read_pixel(PASS(src0), (int2)(columns.first + i, rows.first + j), REPLICATE);
    }
    sum += convert_long4(row_sum) * (long)get_overlap(rows, j);
  }
  const float area = horizontal.window_length * vertical.window_length;
  write_pixel(PASS(dst0), position, convert_int4(convert_float4(sum) / area + 0.5f));
}
