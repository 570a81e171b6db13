// One step up a Gaussian pyramid (Burt and Adelson 1983). With src1, the level of a Laplacian
// pyramid: src1 minus that step, plus the middle code.
//
// The schedule counts pixels of src0. As in OpenCV, the left and top edges are reflected, and the
// other two replicated.

#include "common/sums.clh"

#ifdef src1_BYTES
#define SOURCES READS(src0), READS(src1)
#define PASS_SOURCES PASS(src0), PASS(src1)
#else
#define SOURCES READS(src0)
#define PASS_SOURCES PASS(src0)
#endif

// The two outputs at and after an input pixel, times 8.
typedef struct {
  Sums at[2];
} Doubled;

INLINE Doubled interpolate(Sums before, Sums centre, Sums after) {
  return (Doubled){{before + after + centre * (SUM)6, (centre + after) * (SUM)4}};
}

// saturate(fine - coarse + middle). The two bits above a sample indicate underflow or overflow.
INLINE Sums subtract(Sums fine, Sums coarse) {
  const Sums biased = fine + IN_EACH_WORD(3 << (src0_DEPTH - 1)) - coarse;
  const Sums is_in_range = biased >> (SUM)src0_DEPTH & IN_EACH_WORD(1);
  const Sums is_above_range = biased >> (SUM)(src0_DEPTH + 1) & IN_EACH_WORD(1);
  return (biased & is_in_range * (SUM)MAX_OF(src0)) | is_above_range * (SUM)MAX_OF(src0);
}

INLINE void store_row(SOURCES, WRITES(dst0), int x, int y, Doubled* sums, bool is_interior) {
  if (y >= dst0.height) return;
#ifdef src1_BYTES
  Pixels fine[2];
  LOAD_PAIRS(fine[0], fine[1], src1, x, MIN(y, src1.height - 1), is_interior, REPLICATE);
#endif
  Pixels result[2] = {0};
  REPEAT(i, 2)
    REPEAT(part, PARTS) {
      Sums samples = divide(sums[part].at[i], 6);
#ifdef src1_BYTES
      samples = subtract(widen(fine[i], part), samples);
#endif
      result[i] |= narrow(samples, part);
    }
  STORE_PAIRS(dst0, x, y, result[0], result[1], is_interior);
}

INLINE void upsample_block(SOURCES, WRITES(dst0), int x, int y, bool is_interior) {
  Doubled horizontal[ROWS + 2][PARTS];
  REPEAT(j, ROWS + 2) {
    const int row = border_near(y + j - 1, src0.height, j == 0 ? REFLECT_101 : REPLICATE);
    Pixels taps[3];
    REPEAT(i, 3)
      taps[i] = LOAD_SHIFTED(src0, x, i - 1, row, is_interior, i == 0 ? REFLECT_101 : REPLICATE);
    REPEAT(part, PARTS) {
      horizontal[j][part] =
          interpolate(widen(taps[0], part), widen(taps[1], part), widen(taps[2], part));
    }
  }
  REPEAT(j, ROWS) {
    Doubled rows[2][PARTS];
    REPEAT(part, PARTS)
      REPEAT(i, 2) {
        const Doubled vertical =
            interpolate(horizontal[j][part].at[i], horizontal[j + 1][part].at[i],
                        horizontal[j + 2][part].at[i]);
        REPEAT(odd, 2) rows[odd][part].at[i] = vertical.at[odd];
      }
    REPEAT(odd, 2)
      store_row(PASS_SOURCES, PASS(dst0), 2 * x, 2 * (y + j) + odd, rows[odd], is_interior);
  }
}

KERNEL pyrup(SOURCES, WRITES(dst0)) {
  const Layout extent = {.width = (dst0.width + 1) / 2, .height = (dst0.height + 1) / 2};
  FOR_EACH_RUN(x, y, extent) {
    bool is_interior = HAS_INTERIOR_NEIGHBORS(src0, x) && IS_INTERIOR(dst0, 2 * x, 2 * LANES);
#ifdef src1_BYTES
    is_interior = is_interior && IS_INTERIOR(src1, 2 * x, 2 * LANES);
#endif
    SPLIT_ON(is_interior, upsample_block(PASS_SOURCES, PASS(dst0), x, y, CONDITION));
  }
}
