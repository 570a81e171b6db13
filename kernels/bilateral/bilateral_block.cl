// The bilateral filter on GPUs at a small radius: a block of pixels in registers. They share their
// loads and, as a weight is the same both ways, the weights between them.
//   RADIUS, BORDER_RULE  the window
//   BLOCK_ROWS           how many of its ROWS a work-item filters at once

#include "bilateral/bilateral.clh"
#include "common/tile.clh"

typedef struct {
  // The rows of the block itself. The compiler must see that its pixels are also taps.
  Line lines[BLOCK_ROWS][CHANNELS];
  Mean means[BLOCK_ROWS];
  Table table;
} Block;

INLINE Samples get_samples(const Line* lines, int dx) {
  Samples samples;
  REPEAT(c, CHANNELS) samples.channel[c] = get_run(&lines[c], dx);
  return samples;
}

// `direction` is 1, or -1 for the row as far above the block as `y` is below its first.
INLINE void add_row(local const Tile* tile, float space, Block* block, int top, int y,
                    int direction) {
  if (y >= RADIUS + BLOCK_ROWS) return;
  Line lines[CHANNELS];
  REPEAT(c, CHANNELS)
    lines[c] =
        y >= 0 && y < BLOCK_ROWS ? block->lines[y][c] : load_line(tile, c, top + direction * y);
  REPEAT(column, 2 * RADIUS + 1) {
    const int dx = column - RADIUS;
    const Samples tap = get_samples(lines, dx);
    REPEAT(j, BLOCK_ROWS) {
      add_tap_at(&block->means[j], get_samples(block->lines[j], 0), tap, dx, y - j, space,
                 block->table);
    }
  }
}

// Compilers refuse to unroll a loop this large, so the rows are spelled out.
#define ONE_ROW(y) add_row(tile, space, block, top, y, direction);
#define FOUR_ROWS(y) ONE_ROW(y) ONE_ROW(y + 1) ONE_ROW(y + 2) ONE_ROW(y + 3)

INLINE void add_window(local const Tile* tile, float space, Block* block, int top) {
  int direction = 1;
#if RADIUS <= 4 && BLOCK_ROWS <= 4
  FOUR_ROWS(-RADIUS) FOUR_ROWS(4 - RADIUS) FOUR_ROWS(8 - RADIUS)
#elif RADIUS <= 8 && BLOCK_ROWS == 1
  ONE_ROW(0)
  // Both halves use the same code, or it would outgrow the instruction cache.
  NO_UNROLL
  for (; direction >= -1; direction -= 2) {
    FOUR_ROWS(1) FOUR_ROWS(5)
  }
#else
#error "the window has more rows than are spelled out"
#endif
}

INLINE void store_block(DESTINATION, Window window, int y, const Block* block, bool fits) {
  REPEAT(j, BLOCK_ROWS)
    store_mean(PASS_DESTINATION, window, FIRST_COLUMN, y + j, block->means[j], fits);
}

typedef struct {
  Tile tile;
  float entries[TABLE_SIZE];
} Memory;

KERNEL bilateral_block(SOURCE, DESTINATION, float scale, float space) {
  const Window window = {RADIUS, BORDER_RULE, scale};
  LOCAL Memory memory[1];
  local Tile* const tile = &memory->tile;
  const Table table = fill_table(memory->entries, window);
  fill_tile(PASS_SOURCE, window, tile);
  // Without a test of the position first, PoCL 7 takes many minutes over the loop.
  if (FIRST_COLUMN >= dst0.width) return;
  NO_UNROLL
  for (int top = 0; top < ROWS; top += BLOCK_ROWS) {
    Block block;
    block.table = table;
    REPEAT(j, BLOCK_ROWS) {
      REPEAT(c, CHANNELS) block.lines[j][c] = load_line(tile, c, top + j);
      block.means[j] = start_mean(get_samples(block.lines[j], 0));
    }
    add_window(tile, space, &block, top);
    const int y = FIRST_ROW + top;
    SPLIT_ON(is_interior_block(PASS_DESTINATION, FIRST_COLUMN, y, BLOCK_ROWS),
             store_block(PASS_DESTINATION, window, y, &block, CONDITION));
  }
}
