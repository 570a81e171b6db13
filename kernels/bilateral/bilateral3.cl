// The bilateral filter on GPUs at diameter 3, all in registers.
//   BORDER_RULE  the value of `border`

#define RADIUS 1
#include "bilateral/bilateral.clh"

INLINE Samples load_shifted_samples(SOURCE, Window window, int x, int side, int y,
                                    bool is_interior) {
  Run run;
  run.plane[0] = LOAD_SHIFTED(src0, x, side, y, is_interior, window.border);
#ifdef src1_BYTES
  run.plane[1] = LOAD_SHIFTED(src1, x, side, y, is_interior, window.border);
#endif
  return to_samples(src0, window, run);
}

INLINE void filter_block(SOURCE, DESTINATION, Window window, float space, int x, int y,
                         bool is_interior) {
  Samples taps[ROWS + 2][3];
  REPEAT(i, ROWS + 2) {
    const int row = get_block_row(y, i - 1, src0.height, window.border, is_interior);
    REPEAT(k, 3) taps[i][k] = load_shifted_samples(PASS_SOURCE, window, x, k - 1, row, is_interior);
    const int done = i - 2;
    if (done < 0) continue;
    const Samples centre = taps[done + 1][1];
    Mean mean = start_mean(centre);
    REPEAT(j, 3)
      REPEAT(k, 3) add_tap_at(&mean, centre, taps[done + j][k], k - 1, j - 1, space, (Table){0});
    store_mean(PASS_DESTINATION, window, x, y + done, mean, is_interior);
  }
}

KERNEL bilateral3(SOURCE, DESTINATION, float scale, float space) {
  const Window window = {RADIUS, BORDER_RULE, scale};
  FOR_EACH_RUN(x, y, dst0) {
    const bool is_interior =
        is_interior_run(PASS_SOURCE, x) && is_interior_block(PASS_DESTINATION, x, y, ROWS);
    SPLIT_ON(is_interior,
             filter_block(PASS_SOURCE, PASS_DESTINATION, window, space, x, y, CONDITION));
  }
}
