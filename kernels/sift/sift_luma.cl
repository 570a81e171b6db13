// A frame's luma as floats from 0 to 1.
//   DOUBLES  1 to double the size by linear interpolation

#include "common/plane.clh"

INLINE Floats compute_luma(Layout src0, Pixels pixels, float4 weights, float offset) {
  const float components[] = {weights.x, weights.y, weights.z, weights.w};
  Floats sum = offset;
  REPEAT(c, src0_CHANNELS) sum += SCALED_CHANNEL(src0, pixels, c, 1.0f) * components[c];
  return sum;
}

// Linear interpolation at 0.25.
INLINE Floats interpolate_quarter(Floats centre, Floats neighbor) {
  return centre + (neighbor - centre) * 0.25f;
}

INLINE void convert_block(READS(src0), WRITES(dst0), float4 weights, float offset, int x, int y,
                          bool is_interior) {
#if DOUBLES
  Floats horizontal[ROWS + 2][2];
  REPEAT(j, ROWS + 2) {
    const int row = border_near(y + j - 1, src0.height, REPLICATE);
    Floats taps[3];
    REPEAT(i, 3)
      taps[i] = compute_luma(src0, LOAD_SHIFTED(src0, x, i - 1, row, is_interior, REPLICATE),
                             weights, offset);
    REPEAT(odd, 2) horizontal[j][odd] = interpolate_quarter(taps[1], taps[2 * odd]);
  }
  REPEAT(j, 2 * ROWS) {
    const Floats* centre = horizontal[j / 2 + 1];
    const Floats* neighbor = horizontal[j / 2 + j % 2 * 2];
    STORE_PAIRS(dst0, 2 * x, 2 * y + j, AS(uint, interpolate_quarter(centre[0], neighbor[0])),
                AS(uint, interpolate_quarter(centre[1], neighbor[1])), false);
  }
#else
  REPEAT(j, ROWS) {
    const Pixels pixels = LOAD(src0, x, MIN(y + j, src0.height - 1), is_interior, REPLICATE);
    STORE(dst0, x, y + j, AS(uint, compute_luma(src0, pixels, weights, offset)));
  }
#endif
}

KERNEL sift_luma(READS(src0), WRITES(dst0), float4 weights, float offset) {
  FOR_EACH_RUN(x, y, src0) {
    SPLIT_ON(HAS_INTERIOR_NEIGHBORS(src0, x),
             convert_block(PASS(src0), PASS(dst0), weights, offset, x, y, CONDITION));
  }
}
