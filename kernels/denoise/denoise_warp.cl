// Subtracts the history from the input, after moving each block by the motion at
// its center.

#include "denoise/images.clh"

// In 1 / MOTION_UNIT of the plane's samples. Patch i of level 1 is centered on the pixel 8i + 3.
INLINE int2 interpolate_motion(WORKSPACE, constant DenoisePlane* plane, int2 position) {
  const int2 patch = position - 3 >> 3;
  const int2 weight = position - 3 & 7;
  int2 rows[2];
  REPEAT(j, 2)
    rows[j] = load_motion(PASS_WORKSPACE, 1, patch.x, patch.y + j) * (8 - weight.x) +
              load_motion(PASS_WORKSPACE, 1, patch.x + 1, patch.y + j) * weight.x;
  return rows[0] * (8 - weight.y) + rows[1] * weight.y + 32 >>
         (int2)(plane->shift_x, plane->shift_y) + 6;
}

// Keys's cubic for the samples at -1, 0, 1 and 2, on both axes. It is sharper than Catmull-Rom's,
// whose blur would accumulate over the frames.
INLINE void get_cubic_weights(float2 t, float2* weights) {
  const float2 outer = -0.6f * t * (1 - t);
  const float2 smooth = t * t * (3 - 2 * t);
  weights[0] = outer * (1 - t);
  weights[3] = outer * t;
  weights[1] = 1 - smooth - weights[3];
  weights[2] = smooth - weights[0];
}

// `corner` is the first tap.
INLINE Block warp_block(global ushort* history, Image mean, int2 corner, const float2* weights,
                        bool is_interior) {
  float8 rows[5] = {0};
  REPEAT(j, 5)
    REPEAT(i, 4)
      rows[j] += load_run_at(history, mean, corner.x + i, corner.y + j, is_interior) * weights[i].x;
  Block block = 0;
  REPEAT(j, 4) block += (Block)(rows[j], rows[j + 1]) * weights[j].y;
  return block;
}

KERNEL denoise_warp(WORKSPACE, int plane_count, int level_index) {
  if (PLANE_INDEX >= plane_count) return;
  constant DenoisePlane* plane = &workspace->planes[PLANE_INDEX];
  const Level level = plane->levels[level_index];
  FOR_EACH_IMAGE_BLOCK(x, y, level.input) {
    Block difference = 0;
    if (HAS_HISTORY) {
      const int2 motion =
          interpolate_motion(PASS_WORKSPACE, plane, locate_run(plane, level_index, x, y));
      const int2 corner = (int2)(x, y) + (motion >> MOTION_SHIFT) - 1;
      float2 weights[4];
      get_cubic_weights(CONVERT_VECTOR(float2, motion & MOTION_UNIT - 1) * (1.0f / MOTION_UNIT),
                        weights);
      SPLIT_ON(is_inside(level.mean, corner.x, 11),
               difference = load_block(work, level.input, x, y) -
                            warp_block(history, level.mean, corner, weights, CONDITION));
    }
    store_block(work, level.difference, x, y, difference);
  }
}
