// Resizes and converts a frame. Each work-item sums all the input under one pixel.

#include "scale/scale.clh"

#include "common/baseline.clh"

INLINE void resample_pixel(SOURCE, SCALER, int grid, int2 position, float* slots) {
  const int x = position.x >> SHIFT_X(grid);
  const int y = position.y >> SHIFT_Y(grid);
  const int first = get_first_column(PASS_SCALER, grid, x);
  global const float* column_weights = get_column_weights(PASS_SCALER, grid, x);
  for (int tap = 0; tap < scaler.grids[grid].columns.tap_count; ++tap) {
    Color rows[BLOCK_ROWS];
    resample_rows(PASS_SOURCE, PASS_SCALER, grid, first + tap, 1, y / BLOCK_ROWS, false, rows);
    REPEAT(j, BLOCK_ROWS) {
      const float weight = j == y % BLOCK_ROWS ? column_weights[tap * BLOCK_COLUMNS] : 0;
      FOR_EACH_CHANNEL(c, grid) slots[SLOT_OF(grid, c)] += rows[j].channel[c] * weight;
    }
  }
}

INLINE Color transform_pixel(SOURCE, SETTINGS, SCALER, int2 position, Layout size) {
  position = min(position, (int2)(size.width, size.height) - 1);
  float slots[SLOT_COUNT] = {0};
  resample_pixel(PASS_SOURCE, PASS_SCALER, 0, position, slots);
  if (CHANNELS_1) resample_pixel(PASS_SOURCE, PASS_SCALER, 1, position, slots);
  return finish_color(PASS_SOURCE, PASS_SETTINGS, PASS_SCALER, slots,
                      (Position){position.x, position.y, 1});
}

#define SAMPLER SETTINGS, SCALER
#define PASS_SAMPLER PASS_SETTINGS, PASS_SCALER
#include "common/pixel_writer.clh"

KERNEL scale_baseline(SOURCE, DESTINATION, const Layout size, SETTINGS, SCALER) {
  transform_frame(PASS_SOURCE, PASS_DESTINATION, PASS_SAMPLER, size);
}
