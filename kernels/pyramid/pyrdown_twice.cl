// Two levels of a Gaussian pyramid on a GPU, where a small level takes less time than a launch.
//
// A work-group computes a tile of dst0, and dst1 from it. The work-items on its edge only recompute
// the neighboring tiles' pixels.

#include "pyramid/pyrdown.clh"

#define TILE_WIDTH (GROUP_X * LANES)
#define TILE_HEIGHT (GROUP_Y * ROWS)
#define INNER_X (GROUP_X - 2)
#define INNER_Y (GROUP_Y - 2)

typedef union {
  Pixels runs[TILE_WIDTH / LANES];
  Pixel at[TILE_WIDTH];
} Line;

// `left` is the tile's first column. Only lanes that are never stored read outside the tile.
INLINE Taps load_tile_taps(local const Line* line, int left, int x, int width) {
  Taps taps;
  REPEAT(k, 3) {
    INDEXED(PIXEL_OF(src0)) runs[2];
    REPEAT(i, 2 * LANES) {
      const int column = border_near(x + 2 * k - 2 + i, width, REFLECT_101) - left;
      runs[i / LANES].lane[i % LANES] = line->at[clamp(column, 0, TILE_WIDTH - 1)];
    }
    taps.at[k] = (Pairs){runs[0].all, runs[1].all};
  }
  return taps;
}

INLINE void compute_first_level(READS(src0), WRITES(dst0), int2 corner, local Line* tile) {
  const int2 item = (int2)(get_local_id(0), get_local_id(1));
  const int x = corner.x + item.x * LANES;
  const int y = corner.y + item.y * ROWS;
  Block block = {0};
  if (x >= 0 && x < dst0.width && y >= 0 && y < dst0.height) {
    SPLIT_ON(IS_INTERIOR(src0, 2 * x, 2 * LANES), sum_block(PASS(src0), x, y, &block, CONDITION));
    if (item.x > 0 && item.x <= INNER_X && item.y > 0 && item.y <= INNER_Y) {
      REPEAT(i, ROWS) STORE(dst0, x, y + i, block.rows[i]);
    }
  }
  REPEAT(i, ROWS) tile[item.y * ROWS + i].runs[item.x] = block.rows[i];
}

INLINE void compute_second_level(local const Line* tile, Layout dst0, WRITES(dst1), int2 corner) {
  const int2 item = (int2)(LOCAL_INDEX % (INNER_X / 2), LOCAL_INDEX / (INNER_X / 2));
  const int x = (corner.x + LANES) / 2 + item.x * LANES;
  const int y = (corner.y + ROWS) / 2 + item.y * ROWS;
  if (item.y >= INNER_Y / 2 || x >= dst1.width || y >= dst1.height) return;
  Block block;
  REPEAT(i, SOURCE_ROWS) {
    const int row = border_near(2 * y - 2 + i, dst0.height, REFLECT_101) - corner.y;
    add_row(&block, i,
            load_tile_taps(&tile[clamp(row, 0, TILE_HEIGHT - 1)], corner.x, 2 * x, dst0.width));
  }
  REPEAT(i, ROWS) STORE(dst1, x, y + i, block.rows[i]);
}

typedef struct {
  Line lines[TILE_HEIGHT];
} Tile;

KERNEL pyrdown_twice(READS(src0), WRITES(dst0), WRITES(dst1)) {
  LOCAL Tile tile[1];
  const int2 corner = (int2)(((int)get_group_id(0) * INNER_X - 1) * LANES,
                             ((int)get_group_id(1) * INNER_Y - 1) * ROWS);
  compute_first_level(PASS(src0), PASS(dst0), corner, tile->lines);
  LOCAL_BARRIER;
  compute_second_level(tile->lines, dst0, PASS(dst1), corner);
}
