// Maps 8-bit samples through a table of 256 pixels, each from a pixel whose samples are all equal
// to its index.

#include "common/plane.clh"

#define TABLE global const Pixel* restrict table

INLINE Pixels lookup_pixels(TABLE, Pixels pixels) {
  union {
    Pixels all;
    uchar sample[sizeof(Pixels)];
  } run = {pixels};
  REPEAT(i, sizeof(Pixels))
    run.sample[i] = ((global const uchar*)table)[run.sample[i] * src0_BYTES + i % src0_BYTES];
  return run.all;
}

INLINE void lookup_block(READS(src0), WRITES(dst0), TABLE, int x, int y, int count,
                         bool is_interior) {
  Pixels rows[ROWS];
  REPEAT(j, count) rows[j] = LOAD(src0, x, MIN(y + j, src0.height - 1), is_interior, REPLICATE);
  REPEAT(j, count) STORE_AT(dst0, x, y + j, lookup_pixels(table, rows[j]), CPU && is_interior);
}

#if CPU && defined(__AVX2__) && !src0_IMAGE && !dst0_IMAGE
#define HAS_SHUFFLES
#include "lut/lookup_shuffles.clh"
#endif

KERNEL lookup(READS(src0), WRITES(dst0), TABLE) {
#if CPU
  // PoCL 7 splits a kernel at each loop that all work-items reach, and then repeats earlier loads
  // after their memory has changed. So this test must depend on the work-item.
  if (FIRST_ROW >= dst0.height) return;
#ifdef HAS_SHUFFLES
  if (dst0.width >= RUN) {
    shuffle_rows(PASS(src0), PASS(dst0), table);
    return;
  }
#endif
  for (int y = FIRST_ROW; y < MIN(FIRST_ROW + ROWS, dst0.height); ++y) {
    for (int x = 0; x < dst0.width; x += LANES) {
      SPLIT_ON(IS_INTERIOR(src0, x, LANES),
               lookup_block(PASS(src0), PASS(dst0), table, x, y, 1, CONDITION));
    }
  }
#else
  FOR_EACH_BLOCK(x, y, dst0, LANES) {
    SPLIT_ON(IS_INTERIOR(src0, x, LANES),
             lookup_block(PASS(src0), PASS(dst0), table, x, y, ROWS, CONDITION));
  }
#endif
}
