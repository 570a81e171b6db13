// Correlation with a symmetric, separable mean, for 8-bit samples on a CPU, in fixed point.
//
// Each row is summed vertically into a line buffer, and then horizontally. Symmetric taps share one
// multiplication.
//   ALPHA               the channel that is kept, or -1
//   RADIUS_X, RADIUS_Y  optional: the values of `radius`

#include "common/plane.clh"
#include "common/words.clh"

#define MAX_RADIUS 31
#define CHANNELS src0_CHANNELS
// LANES pixels have 16 samples. RUN such vectors, one cache line, are summed together.
#define RUN 4
#define STEP (RUN * LANES)
#define MAX_TILE (8192 / CHANNELS)
#define MARGIN (MAX_RADIUS + 1)
// The rows under a tile stay in the L2 cache.
#define MAX_CACHED_PIXELS (0x40000 / CHANNELS)

#ifdef RADIUS_X
#define UNROLL_TAPS UNROLL
#else
#define UNROLL_TAPS NO_UNROLL
#endif

typedef struct {
  ushort sample[CHANNELS];
} Cell;
typedef Words __attribute__((aligned(1))) UnalignedWords;

// The weight of each symmetric pair of taps, from the centre outwards, in both 16-bit halves.
typedef struct {
  uint horizontal[MAX_RADIUS + 1];
  uint vertical[MAX_RADIUS + 1];
} Weights;

// 2 * LANES pixels, as bytes.
INLINE Words load_bytes(READS(src0), int x, int y, bool is_interior) {
#if !src0_IMAGE
  if (is_interior) return *(global const UnalignedWords*)ADDRESS(src0, x, y);
#endif
  return (Words)(as_ushort8(LOAD(src0, x, y, is_interior, REPLICATE)),
                 as_ushort8(LOAD(src0, x + LANES, y, is_interior, REPLICATE)));
}

INLINE void store_bytes(WRITES(dst0), int x, int y, Words bytes, bool is_interior) {
#if !dst0_IMAGE
  if (is_interior) {
    *(global UnalignedWords*)ADDRESS(dst0, x, y) = bytes;
    return;
  }
#endif
  STORE(dst0, x, y, AS(PIXEL_OF(dst0), bytes.lo));
  STORE(dst0, x + LANES, y, AS(PIXEL_OF(dst0), bytes.hi));
}

// The means of a quarter of the bytes in each half of `a` and `b`, with 7 bits of fraction.
INLINE Words average_bytes(Words a, Words b, int upper) {
#ifdef __AVX2__
  typedef char Bytes __attribute__((ext_vector_type(32)));
#define BOTH(i) i, i + 32, i + 1, i + 33, i + 2, i + 34, i + 3, i + 35
#define PAIRS(i)                                                                           \
  __builtin_shufflevector(__builtin_astype(a, Bytes), __builtin_astype(b, Bytes), BOTH(i), \
                          BOTH(i + 4), BOTH(i + 16), BOTH(i + 20))
  return as_ushort16(__builtin_ia32_pmaddubsw256(upper ? PAIRS(8) : PAIRS(0), (Bytes)64));
#else
#define WIDENED(v) CONVERT_VECTOR(ushort16, as_uchar16(upper ? v.s4567cdef : v.s012389ab))
  return (WIDENED(a) + WIDENED(b)) << (ushort)6;
#endif
}

INLINE Words pack_high_bytes(Words a, Words b) {
#ifdef __AVX2__
  const short16 first = as_short16(a >> (ushort)8);
  const short16 second = as_short16(b >> (ushort)8);
  return as_ushort16(as_ulong4(__builtin_ia32_packuswb256(first, second)).s0213);
#else
#define HIGH(v) as_ushort8(CONVERT_VECTOR(uchar16, v >> (ushort)8))
  return (Words)(HIGH(a), HIGH(b));
#endif
}

// Leaves 7 bits of fraction, so that two of the results can be added. `rows` points to the centre
// row.
INLINE void sum_vertically(READS(src0), const int* rows, int radius, const uint* weights, int x,
                           Cell* line, bool is_interior) {
  Words sums[RUN] = {0};
  UNROLL_TAPS
  for (int dy = 0; dy <= radius; ++dy) {
    REPEAT(k, RUN) {
      const int at = x + k / 2 * 2 * LANES;
      const Words mean = average_bytes(load_bytes(PASS(src0), at, rows[-dy], is_interior),
                                       load_bytes(PASS(src0), at, rows[dy], is_interior), k % 2);
      sums[k] += multiply_by_fraction(mean, broadcast_words(weights[dy]));
    }
  }
  REPEAT(k, RUN)
    *(UnalignedWords*)(line + k * LANES) = join_halves(sums[k & ~1], sums[k | 1], k % 2);
}

INLINE void sum_horizontally(READS(src0), WRITES(dst0), const Cell* line, int radius,
                             const uint* weights, int x, int y, bool is_interior) {
  Words sums[RUN];
  // Rounds, and compensates for the 0.5 ULP that each product truncates.
  REPEAT(k, RUN) sums[k] = (ushort)(128 + 3 * (radius + 1) / 2);
  UNROLL_TAPS
  for (int dx = 0; dx <= radius; ++dx) {
    REPEAT(k, RUN) {
      const Cell* centre = line + k * LANES;
      sums[k] += multiply_by_fraction(
          *(const UnalignedWords*)(centre - dx) + *(const UnalignedWords*)(centre + dx),
          broadcast_words(weights[dx]));
    }
  }
  REPEAT(k, RUN / 2) {
    const int at = x + 2 * k * LANES;
    Words bytes = pack_high_bytes(sums[2 * k], sums[2 * k + 1]);
#if ALPHA >= 0
    const uint8 original = as_uint8(load_bytes(PASS(src0), at, y, is_interior));
    bytes = as_ushort16(KEEP_CHANNEL(src0, as_uint8(bytes), original, ALPHA));
#endif
    store_bytes(PASS(dst0), at, y, bytes, is_interior);
  }
}

// `line` is at the column `left`.
INLINE void blur_row(READS(src0), WRITES(dst0), const Weights* weights, int2 radius, int border,
                     const int* rows, int left, int right, int y, Cell* line, bool is_interior) {
  const int first = MAX(left - radius.x, 0);
  const int end = MIN(right + radius.x, src0.width);
  // With short rows, prefetching only the next one would be too late.
  const int rows_in_page = 4096 / (src0.width * CHANNELS);
  for (int offset = first; offset < end; offset += STEP) {
    const int x = clamp_start(offset, STEP, end);
    PREFETCH_AT(dst0, x, y + rows_in_page / 2);
    sum_vertically(PASS(src0), rows, radius.y, weights->vertical, x, line + x - left, is_interior);
  }
  NO_UNROLL
  for (int i = 1; i <= radius.x; ++i) {
    REPEAT(side, 2) {
      const int x = side ? right - 1 + i : left - i;
      line[x - left] = line[border_far(x, src0.width, border) - left];
    }
  }
  for (int offset = left; offset < right; offset += STEP) {
    const int x = clamp_start(offset, STEP, right);
    PREFETCH_AT(src0, x, y + radius.y + 1 + rows_in_page);
    sum_horizontally(PASS(src0), PASS(dst0), line + x - left, radius.x, weights->horizontal, x, y,
                     is_interior);
  }
}

KERNEL blur(READS(src0), WRITES(dst0), const Weights weights, int2 radius, int border) {
  if (FIRST_ROW >= dst0.height) return;
#ifdef RADIUS_X
  radius = (int2)(RADIUS_X, RADIUS_Y);
#endif
  Cell line[MAX_TILE + 2 * MARGIN] __attribute__((aligned(64)));
  int rows[ROWS + 2 * MAX_RADIUS];
  NO_UNROLL
  for (int i = 0; i < ROWS + 2 * radius.y; ++i)
    rows[i] = border_far(FIRST_ROW - radius.y + i, src0.height, border);
  const int max_tile_width = MIN(MAX_TILE, MAX_CACHED_PIXELS / (2 * radius.y + 1));
  const int tiles = (dst0.width + max_tile_width - 1) / max_tile_width;
  const int tile = ROUND_UP((dst0.width + tiles - 1) / tiles, STEP);
  const Weights private_weights = weights;
  for (int offset = 0; offset < dst0.width; offset += tile) {
    const int right = MIN(offset + tile, dst0.width);
    const int left = clamp_start(offset, STEP, right);
    for (int j = 0; j < MIN(ROWS, dst0.height - FIRST_ROW); ++j) {
      SPLIT_ON(dst0.width >= STEP,
               blur_row(PASS(src0), PASS(dst0), &private_weights, radius, border,
                        rows + radius.y + j, left, right, FIRST_ROW + j, line + MARGIN, CONDITION));
    }
  }
}
