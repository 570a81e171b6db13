// Estimates the motion from the input to the history on one level of luma. Each patch takes the
// best of the nearby motions on the coarser level, and refines it by Lucas and Kanade's method.

#include "denoise/images.clh"

#define ITERATION_COUNT 2

typedef struct {
  float squared_error;
  // The normal equations of a step: the gradients' xx, xy and yy, and their products with the
  // error.
  float3 hessian;
  float2 slope;
} Fit;

// Compares the input's `patch` with the history at `position`, bilinearly. A change of brightness
// does not count.
INLINE Fit fit_rows(global ushort* history, Image mean, const float8* patch, float2 position,
                    bool needs_step, bool is_interior) {
  const int x = round_down(position.x);
  const int y = round_down(position.y);
  const float2 fraction = position - (float2)(x, y);
  float8 sums[9] = {0};
  float8 above = 0;
  float8 above_dx = 0;
  REPEAT(j, 9) {
    const float8 left = load_run_at(history, mean, x, y + j, is_interior);
    const float8 below_dx = load_run_at(history, mean, x + 1, y + j, is_interior) - left;
    const float8 below = left + below_dx * fraction.x;
    if (j > 0) {
      const float8 dx = above_dx + (below_dx - above_dx) * fraction.y;
      const float8 dy = below - above;
      const float8 error = patch[j - 1] - (above + dy * fraction.y);
      const float8 terms[] = {error,   error * error, dx,         dy,        dx * dx,
                              dx * dy, dy * dy,       dx * error, dy * error};
      REPEAT_UP_TO(i, needs_step ? 9 : 2, 9) sums[i] += terms[i];
    }
    above = below;
    above_dx = below_dx;
  }
  float totals[9];
  REPEAT(i, 9) totals[i] = sum_lanes(sums[i]);
  const float2 gradient = (float2)(totals[2], totals[3]);
  const float share = 1.0f / 64;
  return (Fit){totals[1] - totals[0] * totals[0] * share,
               (float3)(totals[4], totals[5], totals[6]) - gradient.xxy * gradient.xyy * share,
               (float2)(totals[7], totals[8]) - gradient * totals[0] * share};
}

INLINE Fit fit_patch(global ushort* history, Image mean, const float8* patch, float2 position,
                     bool needs_step) {
  SPLIT_ON(is_inside(mean, round_down(position.x), 9),
           return fit_rows(history, mean, patch, position, needs_step, CONDITION));
}

// One of the four nearest patches of the next coarser level, the nearest first.
INLINE float2 load_coarser_motion(WORKSPACE, int level, int column, int row, int index) {
  const int2 motion =
      load_motion(PASS_WORKSPACE, level + 1, (column >> 1) + (index & 1) * (column & 1 ? 1 : -1),
                  (row >> 1) + (index >> 1) * (row & 1 ? 1 : -1));
  return CONVERT_VECTOR(float2, motion) * (1.0f / (MOTION_UNIT << level));
}

// The candidates are no motion, the interpolation of the coarser patches, and each of those that is
// not close to it. The first two have an advantage, since noise alone can make any other look
// better.
INLINE float2 select_start(WORKSPACE, int level, int column, int row, const float8* patch,
                           float2 origin) {
  float2 interpolated = 0;
  REPEAT(i, 4)
    interpolated += load_coarser_motion(PASS_WORKSPACE, level, column, row, i) *
                    ((i & 1 ? 0.25f : 0.75f) * (i & 2 ? 0.25f : 0.75f));
  float2 best = 0;
  float least_error = INFINITY;
  NO_UNROLL
  for (int i = -2; i < 4; ++i) {
    const float2 motion = i == -2   ? 0
                          : i == -1 ? interpolated
                                    : load_coarser_motion(PASS_WORKSPACE, level, column, row, i);
    const float2 offset = motion - interpolated;
    if (i >= 0 && offset.x * offset.x + offset.y * offset.y < 0.25f) continue;
    const float error =
        fit_patch(history, workspace->planes[0].levels[level].mean, patch, origin + motion, false)
            .squared_error *
        (i < 0 ? 0.9f : 1);
    if (error < least_error) {
      least_error = error;
      best = motion;
    }
  }
  return best;
}

INLINE float2 track_patch(WORKSPACE, int level, int column, int row) {
  constant Level* luma = &workspace->planes[0].levels[level];
  const int2 corner = (int2)(column, row) * PATCH_STEP - 2;
  const float2 origin = (float2)(corner.x, corner.y);
  float8 patch[8];
  REPEAT(j, 8) patch[j] = load_run(work, luma->input, corner.x, corner.y + j);

  // The patch's own error pulls it towards its start, so that a flat or an occluded one stays
  // there.
  const float2 start = level == LEVEL_COUNT - 1
                           ? 0
                           : select_start(PASS_WORKSPACE, level, column, row, patch, origin);
  float2 best = start;
  NO_UNROLL
  for (int i = 0; i < (level == LEVEL_COUNT - 1 ? 3 : 1) * ITERATION_COUNT; ++i) {
    const Fit fit = fit_patch(history, luma->mean, patch, origin + best, true);
    const float damping =
        MAX(fit.squared_error, 0.0f) * (level == 1 ? 1.25f : 0.6f) + LEVEL_UNIT * LEVEL_UNIT / 16;
    const float3 hessian = fit.hessian + (float3)(damping, 0, damping);
    const float2 slope = fit.slope - (best - start) * damping;
    const float2 step = (hessian.zx * slope - hessian.y * slope.yx) /
                        MAX(hessian.x * hessian.z - hessian.y * hessian.y, damping * damping);
    best += MIN(MAX(step, (float2)-1), (float2)1);
  }
  return best * (float)(1 << level);
}

// The grid has a run for each patch.
KERNEL denoise_track(WORKSPACE, int level) {
  if (level == 0 || !HAS_HISTORY) return;
  constant Image* images = workspace->motion[level];
  const Image runs = {0, 0, 8 * images->width, images->height};
  FOR_EACH_IMAGE_RUN(x, y, runs) {
    const float2 motion = track_patch(PASS_WORKSPACE, level, x / 8, y) * MOTION_UNIT;
    const ushort8 packed = pack_run(motion.xyxyxyxy);
    get_row(work, images[0], y)[x / 8] = packed.s0;
    get_row(work, images[1], y)[x / 8] = packed.s1;
  }
}
