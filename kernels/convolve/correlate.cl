// Correlation with a kernel of any size.
//
// A work-group keeps ROWS rows of a tile as floats, and sums horizontally. For a separable kernel
// these rows are vertical sums. Otherwise they are source rows: on a GPU, in a ring buffer that
// advances by one row for each row of the kernel.
//   SEPARABLE           1 if `weights` is a row and then a column, 0 if it is all the rows, or on a
//                       CPU all the columns
//   RADIUS_X, RADIUS_Y  optional: the values of `radius`

#include "convolve/samples.clh"
#include "convolve/weights.h"

#define MAX_RADIUS 96
#define MAX_KERNEL_RADIUS 15

#define TILE_WIDTH (GROUP_X * SPAN)
#define SLOTS (ROWS + (SEPARABLE ? 0 : CPU ? 2 * MAX_KERNEL_RADIUS : 1))
// The halo on each side of the output columns.
#define MARGIN(radius) ROUND_UP(radius, LANES > 2 * TAP_STEP ? LANES / 2 : TAP_STEP)

#ifdef RADIUS_X
#define IS_UNROLLED 1
#define UNROLL_TAPS UNROLL
#else
#define IS_UNROLLED 0
#define UNROLL_TAPS NO_UNROLL
#endif

typedef constant float* restrict Weights;

typedef struct {
  LOCAL float* samples;
  // The source's row for each row that the tile needs.
  LOCAL int* rows;
  int2 radius;
  int border;
  // The frame column of the tile's first column.
  int left;
  int outputs;
} Tile;

// Iterates over the first column of each of this work-item's vectors, within `count` columns.
#define FOR_EACH_OWN_VECTOR(x, count)                       \
  for (int iteration = 0, x = (int)get_local_id(0) * LANES; \
       iteration < SPAN / LANES && x < (count); ++iteration, x += GROUP_X * LANES)

INLINE LOCAL float* get_tile_line(Tile tile, int slot, int color) {
  return tile.samples + (slot * COLORS + color) * TILE_WIDTH;
}

INLINE void store_in_tile(Tile tile, int slot, int x, Colors colors) {
  REPEAT(c, COLORS) *(LOCAL LocalFloats*)(get_tile_line(tile, slot, c) + x) = colors.color[c];
}

INLINE void sum_vertically(READS(src0), Tile tile, Weights weights, int x, bool is_interior) {
  const int radius = tile.radius.y;
  Colors sums[ROWS];
  REPEAT(j, ROWS) sums[j] = broadcast_colors(0);
  UNROLL_TAPS
  for (int first = 0; first < 2 * radius + ROWS; first += ROWS) {
    REPEAT(i, ROWS) {
      if (IS_UNROLLED && first + i >= 2 * radius + ROWS) continue;
      const Colors tap =
          to_colors(src0, LOAD(src0, tile.left + x, tile.rows[first + i], is_interior, REPLICATE));
      REPEAT(j, ROWS) {
        const int dy = first + i - j - radius;
        if (!IS_UNROLLED || (dy >= -radius && dy <= radius)) add_colors(&sums[j], tap, weights[dy]);
      }
    }
  }
  REPEAT(j, ROWS) store_in_tile(tile, j, x, sums[j]);
}

INLINE void copy_rows(READS(src0), Tile tile, int first, int count, int x, bool is_interior) {
  Pixels rows[ROWS];
  REPEAT(i, ROWS) {
    if (i < count)
      rows[i] = LOAD(src0, tile.left + x, tile.rows[first + i], is_interior, REPLICATE);
  }
  REPEAT(i, ROWS) {
    if (i < count) store_in_tile(tile, (uint)(first + i) % SLOTS, x, to_colors(src0, rows[i]));
  }
}

// Fills `count` rows from `first`. The columns beyond the frame's sides are copies of others.
INLINE void fill_rows(READS(src0), Tile tile, Weights weights, int first, int count) {
  // A CPU's vectors need no alignment, so they start at the frame's edge.
  const int begin = MAX(-tile.left, 0);
  const int end = MIN(src0.width - tile.left, TILE_WIDTH);
  FOR_EACH_OWN_VECTOR(offset, end - begin) {
    const int x = CPU ? MAX(MIN(begin + offset, end - LANES), begin) : begin + offset;
    const bool is_interior = IS_INTERIOR(src0, tile.left + x, LANES);
#if SEPARABLE
    SPLIT_ON(is_interior, sum_vertically(PASS(src0), tile, weights, x, CONDITION));
#else
    SPLIT_ON(is_interior, copy_rows(PASS(src0), tile, first, count, x, CONDITION));
#endif
  }
  LOCAL_BARRIER;
  const int outside_count = MIN(TILE_WIDTH - end, MARGIN(tile.radius.x) + LANES);
  NO_UNROLL
  for (int i = get_local_id(0); i < begin + outside_count && src0.width > 0; i += GROUP_X) {
    const int x = i < begin ? i : end + i - begin;
    const int source_x = border_far(tile.left + x, src0.width, tile.border) - tile.left;
    NO_UNROLL
    for (int row = first; row < first + count; ++row) {
      REPEAT(c, COLORS) {
        LOCAL float* samples = get_tile_line(tile, row % SLOTS, c);
        samples[x] = samples[MAX(source_x, 0)];
      }
    }
  }
  LOCAL_BARRIER;
}

// LANES samples from `x` + `shift`. A GPU loads aligned vectors, and shifts their lanes.
INLINE Floats load_shifted(LOCAL const float* x, int shift) {
#if CPU
  return *(const LocalFloats*)(x + shift);
#else
  const INDEXED(float) low = {*(local const Floats*)x};
  if (shift == 0) return low.all;
  const INDEXED(float) high = {*(local const Floats*)(x + LANES)};
  INDEXED(float) result;
  REPEAT(i, LANES)
    result.lane[i] =
        i + shift < LANES ? low.lane[(i + shift) % LANES] : high.lane[(i + shift) % LANES];
  return result.all;
#endif
}

INLINE void add_tap(Tile tile, int first_row, int x, int shift, float weight, Colors* sums) {
  REPEAT(j, ROWS)
    REPEAT(c, COLORS) {
      sums[j].color[c] +=
          load_shifted(get_tile_line(tile, (uint)(first_row + j) % SLOTS, c) + x, shift) * weight;
    }
}

INLINE void sum_horizontally(Tile tile, int first_row, int x, Weights weights, Colors* sums) {
  const int radius = tile.radius.x;
  const int half_width = ROUND_UP(radius, TAP_STEP);
  const int centre = x + MARGIN(radius);
  UNROLL_TAPS
  for (int dx = -half_width; dx < half_width; dx += TAP_STEP) {
    REPEAT(i, TAP_STEP) {
      if (IS_UNROLLED && (dx + i < -radius || dx + i > radius)) continue;
      add_tap(tile, first_row, centre + dx, i, weights[dx + i], sums);
    }
  }
  if (half_width == radius)
    add_tap(tile, first_row, centre + half_width, 0, weights[half_width], sums);
}

INLINE void store_rows(READS(src0), WRITES(dst0), int x, const Colors* sums, bool is_interior) {
  REPEAT(j, ROWS) {
    Pixels original = 0;
    if (ALPHA >= 0)
      original = LOAD(src0, x, MIN(FIRST_ROW + j, src0.height - 1), is_interior, REPLICATE);
    STORE_AT(dst0, x, FIRST_ROW + j, to_pixels(sums[j], original), is_interior);
  }
}

INLINE void store_sums(READS(src0), WRITES(dst0), int x, const Colors* sums) {
  const bool is_interior =
      IS_INTERIOR(src0, x, LANES) && IS_INTERIOR_BLOCK(dst0, x, LANES, FIRST_ROW, ROWS);
  SPLIT_ON(is_interior, store_rows(PASS(src0), PASS(dst0), x, sums, CONDITION));
}

// Prefetches the additional rows of the tile below.
INLINE void prefetch_next_tile(READS(src0), WRITES(dst0), int x, int radius) {
  REPEAT(j, ROWS) PREFETCH_AT(src0, x, FIRST_ROW + ROWS + radius + j);
  REPEAT(j, ROWS) PREFETCH_AT(dst0, x, FIRST_ROW + ROWS + j);
}

#if !SEPARABLE && CPU
#include "convolve/correlate_columns.clh"
#elif !SEPARABLE && IS_UNROLLED
#include "convolve/correlate_batches.clh"
#endif

typedef struct {
  float samples[SLOTS * COLORS * TILE_WIDTH] __attribute__((aligned(64)));
  int rows[2 * MAX_RADIUS + 2 * ROWS];
} TileMemory;

KERNEL correlate(READS(src0), WRITES(dst0), Weights weights, int2 radius, float bias, int border) {
#if IS_UNROLLED
  radius = (int2)(RADIUS_X, RADIUS_Y);
#endif
  LOCAL TileMemory memory[1];
  const int stride = TILE_WIDTH - 2 * MARGIN(radius.x);
  const int first_column = (int)get_group_id(0) * stride;
  const Tile tile = {memory->samples,
                     memory->rows,
                     radius,
                     border,
                     first_column - MARGIN(radius.x),
                     MIN(stride, dst0.width - first_column)};
  NO_UNROLL
  for (int i = get_local_id(0); i < 2 * radius.y + 2 * ROWS; i += GROUP_X) {
    tile.rows[i] = border_far(FIRST_ROW - radius.y + i, src0.height, border);
  }
  LOCAL_BARRIER;
  weights += WEIGHT_PITCH / 2;

#if SEPARABLE
  fill_rows(PASS(src0), tile, weights + WEIGHT_PITCH, 0, ROWS);
  FOR_EACH_OWN_VECTOR(x, tile.outputs) {
    Colors sums[ROWS];
    REPEAT(j, ROWS) sums[j] = broadcast_colors(bias);
    prefetch_next_tile(PASS(src0), PASS(dst0), first_column + x, radius.y);
    sum_horizontally(tile, 0, x, weights, sums);
    store_sums(PASS(src0), PASS(dst0), first_column + x, sums);
  }
#elif CPU
  NO_UNROLL
  for (int row = 0; row < 2 * radius.y + ROWS; row += 2)
    fill_rows(PASS(src0), tile, weights, row, 2);
  FOR_EACH_OWN_VECTOR(x, tile.outputs) {
    Colors sums[ROWS];
    prefetch_next_tile(PASS(src0), PASS(dst0), first_column + x, radius.y);
    sum_columns(tile, x, weights, bias, sums);
    store_sums(PASS(src0), PASS(dst0), first_column + x, sums);
  }
#elif IS_UNROLLED
  Colors sums[ROWS];
  REPEAT(j, ROWS) sums[j] = broadcast_colors(bias);
  sum_batches(PASS(src0), tile, weights, sums);
  FOR_EACH_OWN_VECTOR(x, tile.outputs) store_sums(PASS(src0), PASS(dst0), first_column + x, sums);
#else
  Colors sums[SPAN / LANES][ROWS];
  FOR_EACH_OWN_VECTOR(x, tile.outputs)
    REPEAT(j, ROWS) sums[iteration][j] = broadcast_colors(bias);
  NO_UNROLL
  for (int dy = 0; dy <= 2 * radius.y; ++dy) {
    fill_rows(PASS(src0), tile, weights, dy ? dy + ROWS - 1 : 0, dy ? 1 : ROWS);
    FOR_EACH_OWN_VECTOR(x, tile.outputs)
      sum_horizontally(tile, dy, x, weights + dy * WEIGHT_PITCH, sums[iteration]);
  }
  FOR_EACH_OWN_VECTOR(x, tile.outputs)
    store_sums(PASS(src0), PASS(dst0), first_column + x, sums[iteration]);
#endif
}
