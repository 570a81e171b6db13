// Resizes and converts a frame in tiles of `tile_width` by TILE_ROWS output pixels. A tile is first
// resampled into LOCAL memory, vertically and then horizontally, and then converted and written.
//   TILE_COLUMNS   the largest `tile_width`, which is a multiple of 16
//   CHUNK_COLUMNS  how many input columns fit in the buffer between the two directions

#include "scale/scale.clh"

#define PAIRED (DST_X != FULL)
#include "common/strip.clh"

#include "common/frame_writer.clh"

typedef float Tile[SLOT_COUNT][TILE_ROWS][TILE_COLUMNS];
#define MAX_CHANNEL_COUNT \
  (CHANNEL_COUNT(0) > CHANNEL_COUNT(1) ? CHANNEL_COUNT(0) : CHANNEL_COUNT(1))

#if CPU
#include "scale/scale_columns.clh"
#else
#include "scale/scale_chunks.clh"
#endif

// `x` counts from the tile's first strip, and `y` from its first row.
INLINE Strip read_tile(SOURCE, SETTINGS, SCALER, LOCAL const Tile tile, int2 origin, int x, int y) {
  Floats slots[PIXELS_PER_LANE][SLOT_COUNT];
  REPEAT(slot, SLOT_COUNT) {
    const bool is_chroma = slot >= CHANNEL_COUNT(0);
    LOCAL const float* row = tile[slot][y >> SHIFT_Y(is_chroma)];
    if (!PAIRED || is_chroma) {
      REPEAT(i, PIXELS_PER_LANE) slots[i][slot] = *(LOCAL const LocalFloats*)(row + x);
    } else {
      const Floats first = *(LOCAL const LocalFloats*)(row + 2 * x);
      const Floats second = *(LOCAL const LocalFloats*)(row + 2 * x + LANES);
      slots[0][slot] = (Floats)(first.even, second.even);
      slots[PAIRED][slot] = (Floats)(first.odd, second.odd);
    }
  }
  Strip strip;
  Position position = {origin.x + PIXELS_PER_LANE * x, origin.y + y, PIXELS_PER_LANE};
  strip.at[0] = finish_color(PASS_SOURCE, PASS_SETTINGS, PASS_SCALER, slots[0], position);
#if PAIRED
  ++position.x;
  strip.at[1] = finish_color(PASS_SOURCE, PASS_SETTINGS, PASS_SCALER, slots[1], position);
#endif
  return strip;
}

// Writes the ROWS rows that share their chroma. The last row of an odd height counts twice.
INLINE void write_block(SOURCE, DESTINATION, SETTINGS, SCALER, LOCAL const Tile tile, int2 origin,
                        int x, int y) {
  Strip rows[ROWS];
  Strip sum = rows[0] = read_tile(PASS_SOURCE, PASS_SETTINGS, PASS_SCALER, tile, origin, x, y);
#if ROWS == 2
  rows[1] = read_tile(PASS_SOURCE, PASS_SETTINGS, PASS_SCALER, tile, origin, x, y + 1);
  REPEAT(i, PIXELS_PER_LANE)
    REPEAT(c, 3) sum.at[i].channel[c] += rows[1].at[i].channel[c];
#endif
  const int column = origin.x / PIXELS_PER_LANE + x;
  float unused[3] = {0};
  SPLIT_ON(is_interior_block(PASS_DESTINATION, column, origin.y + y),
           write_rows(PASS_DESTINATION, column, origin.y + y, rows, sum, unused, CONDITION));
}

KERNEL scale(SOURCE, DESTINATION, const Layout size, SETTINGS, SCALER, int tile_width) {
  LOCAL Tile tile __attribute__((aligned(32)));
  LOCAL Column buffer[MAX_CHANNEL_COUNT * CHUNK_COLUMNS];
  // A CPU's work-group takes a whole row of tiles.
  const int first_column = get_group_id(0) * tile_width;
  const int end_column = CPU ? size.width : MIN(first_column + tile_width, size.width);
  for (int2 origin = (int2)(first_column, get_group_id(1) * TILE_ROWS); origin.x < end_column;
       origin.x += tile_width) {
    const int width = MIN(tile_width, ROUND_UP(size.width - origin.x, 16));
    resample_tile(PASS_SOURCE, PASS_SCALER, 0, origin, width, buffer, tile);
    if (CHANNELS_1) resample_tile(PASS_SOURCE, PASS_SCALER, 1, origin, width, buffer, tile);
    const int strip_count = width / (PIXELS_PER_LANE * LANES);
    const int row_count = MIN(TILE_ROWS, size.height - origin.y);
    for (int y = get_local_id(1) * ROWS; y < row_count; y += GROUP_Y * ROWS) {
      for (int strip = get_local_id(0); strip < strip_count; strip += GROUP_X)
        write_block(PASS_SOURCE, PASS_DESTINATION, PASS_SETTINGS, PASS_SCALER, tile, origin,
                    strip * LANES, y);
    }
  }
}
