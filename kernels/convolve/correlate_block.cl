// Correlation on GPUs with a small kernel, whose weights are operands of the multiplications.
//   RADIUS, RADIUS_Y  the horizontal and vertical radius of the kernel
//   BLOCK_ROWS        how many of its ROWS a work-item sums at once

#include "convolve/samples.clh"

#define TILE_CHANNELS COLORS
#define FIRST_IN_TILE CHANNEL_INDEX_OF(0)
#include "common/tile.clh"

#define KERNEL_WIDTH (2 * RADIUS + 1)
#define KERNEL_HEIGHT (2 * RADIUS_Y + 1)

typedef struct {
  float at[KERNEL_HEIGHT][KERNEL_WIDTH];
} Weights;

INLINE void add_color(local const Tile* tile, Weights weights, float bias, int top, int c,
                      Pixels* results) {
  Floats sums[BLOCK_ROWS];
  REPEAT(j, BLOCK_ROWS) sums[j] = bias;
  REPEAT(row, KERNEL_HEIGHT - 1 + BLOCK_ROWS) {
    const Line line = load_line(tile, CHANNEL_INDEX_OF(c), top + row - RADIUS_Y);
    REPEAT(dx, KERNEL_WIDTH) {
      const Floats tap = get_run(&line, dx - RADIUS);
      REPEAT(j, BLOCK_ROWS) {
        if (row >= j && row - j < KERNEL_HEIGHT) sums[j] += tap * weights.at[row - j][dx];
      }
    }
  }
  REPEAT(j, BLOCK_ROWS) results[j] |= pack_channel(sums[j], c);
}

INLINE void store_block(READS(src0), WRITES(dst0), int y, Pixels* results, bool is_interior) {
#if ALPHA >= 0
  REPEAT(j, BLOCK_ROWS) {
    const Pixels original =
        LOAD(src0, FIRST_COLUMN, MIN(y + j, src0.height - 1), is_interior, REPLICATE);
    results[j] = KEEP_CHANNEL(src0, results[j], original, ALPHA);
  }
#endif
  REPEAT(j, BLOCK_ROWS) STORE_AT(dst0, FIRST_COLUMN, y + j, results[j], is_interior);
}

KERNEL correlate_block(READS(src0), WRITES(dst0), const Weights weights, float bias, int border) {
  LOCAL Tile tile[1];
  fill_tile(PASS(src0), (Window){RADIUS, border, 1}, tile);
  if (FIRST_COLUMN >= dst0.width) return;
  NO_UNROLL
  for (int top = 0; top < ROWS; top += BLOCK_ROWS) {
    const int y = FIRST_ROW + top;
    const bool is_interior = IS_INTERIOR(src0, FIRST_COLUMN, LANES) &&
                             is_interior_block(PASS(dst0), FIRST_COLUMN, y, BLOCK_ROWS);
    Pixels results[BLOCK_ROWS] = {0};
    NO_UNROLL
    for (int c = 0; c < COLORS; ++c) add_color(tile, weights, bias, top, c, results);
    SPLIT_ON(is_interior, store_block(PASS(src0), PASS(dst0), y, results, CONDITION));
  }
}
