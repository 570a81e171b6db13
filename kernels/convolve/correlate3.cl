// Correlation with a 3x3 kernel, all in registers.
//   MAGNITUDE  1 for the magnitude of the responses to the kernel and to its transpose

#include "convolve/samples.clh"

typedef struct {
  float at[3][3];
} Weights;

INLINE void correlate_block(READS(src0), WRITES(dst0), Weights weights, float bias, int border,
                            int x, int y, bool is_interior) {
  Colors sums[ROWS][1 + MAGNITUDE];
  Pixels centres[ROWS + 2];
  REPEAT(j, ROWS)
    REPEAT(k, 1 + MAGNITUDE) sums[j][k] = broadcast_colors(MAGNITUDE ? 0 : bias);
  REPEAT(i, ROWS + 2) {
    const int row = get_block_row(y, i - 1, src0.height, border, is_interior);
    REPEAT(dx, 3) {
      const Pixels pixels = LOAD_SHIFTED(src0, x, dx - 1, row, is_interior, border);
      if (dx == 1) centres[i] = pixels;
      const Colors tap = to_colors(src0, pixels);
      REPEAT(dy, 3) {
        if (i < dy || i - dy >= ROWS) continue;
        REPEAT(k, 1 + MAGNITUDE) {
          add_colors(&sums[i - dy][k], tap, k ? weights.at[dx][dy] : weights.at[dy][dx]);
        }
      }
    }
    if (i < 2) continue;
    Colors result = sums[i - 2][0];
#if MAGNITUDE
    REPEAT(c, COLORS) {
      const Floats other = sums[i - 2][1].color[c];
      result.color[c] = get_square_root(result.color[c] * result.color[c] + other * other) + bias;
    }
#endif
    STORE_AT(dst0, x, y + i - 2, to_pixels(result, centres[i - 1]), is_interior);
  }
}

KERNEL correlate3(READS(src0), WRITES(dst0), Weights weights, float bias, int border) {
  FOR_EACH_RUN(x, y, dst0) {
    const bool is_interior =
        HAS_INTERIOR_NEIGHBORS(src0, x) && IS_INTERIOR_BLOCK(dst0, x, LANES, y, ROWS);
    REPEAT(j, ROWS) PREFETCH_AT(src0, x, y + ROWS + 1 + j);
    SPLIT_ON(is_interior,
             correlate_block(PASS(src0), PASS(dst0), weights, bias, border, x, y, CONDITION));
  }
}
