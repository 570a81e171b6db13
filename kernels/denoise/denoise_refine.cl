// Filters luma's history again, in the DCT of blocks of 8 by 8 samples, which tells the directions
// of edges apart. The collapsed output estimates the picture's spectrum for a Wiener filter. Four
// launches with different offsets of the blocks add up to the final output, in `merged`.

#include "common/transpose.clh"
#include "denoise/images.clh"

// cos(i * pi / 16) / 2.
constant float kCosines[32] = {0.50000000f,  0.49039264f,  0.46193977f,  0.41573481f,  0.35355339f,
                               0.27778512f,  0.19134172f,  0.09754516f,  0.00000000f,  -0.09754516f,
                               -0.19134172f, -0.27778512f, -0.35355339f, -0.41573481f, -0.46193977f,
                               -0.49039264f, -0.50000000f, -0.49039264f, -0.46193977f, -0.41573481f,
                               -0.35355339f, -0.27778512f, -0.19134172f, -0.09754516f, 0.00000000f,
                               0.09754516f,  0.19134172f,  0.27778512f,  0.35355339f,  0.41573481f,
                               0.46193977f,  0.49039264f};

INLINE float get_basis(int frequency, int position) {
  return frequency == 0 ? kCosines[4] : kCosines[frequency * (2 * position + 1) % 32];
}

// These transform the columns of eight rows. Even frequencies are symmetric, and odd ones
// antisymmetric.
INLINE void transform_columns(float8* rows) {
  float8 folded[2][4];
  REPEAT(i, 4) {
    folded[0][i] = rows[i] + rows[7 - i];
    folded[1][i] = rows[i] - rows[7 - i];
  }
  REPEAT(k, 8) {
    rows[k] = folded[k & 1][0] * get_basis(k, 0);
    REPEAT(i, 3) rows[k] += folded[k & 1][i + 1] * get_basis(k, i + 1);
  }
}

INLINE void restore_columns(float8* rows) {
  float8 folded[2][4];
  REPEAT(parity, 2) {
    REPEAT(i, 4) {
      folded[parity][i] = rows[parity] * get_basis(parity, i);
      REPEAT(k, 3) folded[parity][i] += rows[2 * k + 2 + parity] * get_basis(2 * k + 2 + parity, i);
    }
  }
  REPEAT(i, 4) {
    rows[i] = folded[0][i] + folded[1][i];
    rows[7 - i] = folded[0][i] - folded[1][i];
  }
}

INLINE void load_spectrum(global ushort* memory, Image image, int x, int y, float8* rows) {
  SPLIT_ON(is_inside(image, x, 8),
           REPEAT(j, 8) rows[j] = load_run_at(memory, image, x, y + j, CONDITION));
  transform_columns(rows);
  transpose_block(rows);
  transform_columns(rows);
}

// The variance of a coefficient, if the history's error were white at its value in this level.
INLINE float get_error_density(WORKSPACE, constant DenoisePlane* plane, int level, int x, int y) {
  const Image errors = plane->levels[level].errors[info.history_length & 1];
  const float error = load_sample(history, errors, x + 2 >> level + 1, y + 2 >> level + 1) +
                      load_sample(history, errors, x + 5 >> level + 1, y + 5 >> level + 1);
  return error * (1 / (2 * ERROR_UNIT * kWhiteGains[level])) *
         get_noise_variance(PASS_WORKSPACE, level, locate_run(plane, 0, x, y + 4));
}

INLINE void refine_block(WORKSPACE, constant DenoisePlane* plane, int x, int y, bool is_first) {
  constant Level* level = plane->levels;
  const float fine = get_error_density(PASS_WORKSPACE, plane, 0, x, y);
  const float coarse = get_error_density(PASS_WORKSPACE, plane, 1, x, y);
  float8 estimate[8];
  float8 rows[8];
  load_spectrum(work, level->difference, x, y, estimate);
  load_spectrum(history, level->mean, x, y, rows);
  REPEAT(k, 8) {
    const float8 frequencies = CONVERT(float, LANE_INDICES* LANE_INDICES + k * k);
    // Low frequencies have the error of level 1.
    const float8 variance = fine + (coarse - fine) * (25 / (25 + frequencies * frequencies));
    const float8 energy = estimate[k] * estimate[k];
    rows[k] *= energy / (energy + variance);
  }
  // The pyramid has filtered the mean better.
  rows[0].s0 = estimate[0].s0;
  restore_columns(rows);
  transpose_block(rows);
  restore_columns(rows);
  // Overlapping by half, these weights add up to 1.

  const float8 window = (float8)(0.34f, 0.43f, 0.57f, 0.66f, 0.66f, 0.57f, 0.43f, 0.34f);
  const INDEXED(float) row_weights = {window};
  const Image output = level->merged;
  REPEAT(j, 8) {
    if (y + j < 0 || y + j >= output.height) continue;
    const ushort8 run = pack_run(rows[j] * window * row_weights.lane[j] +
                                 (is_first ? 0 : load_run(work, output, x, y + j)));
    global ushort4* quads = (global ushort4*)(get_row(work, output, y + j) + x);
    if (x >= 0) quads[0] = run.lo;
    if (x + 4 < output.width) quads[1] = run.hi;
  }
}

// The grid has a run for each block. `phase` is from 1 to 4.
KERNEL denoise_refine(WORKSPACE, int phase) {
  if (phase == 0) return;
  constant DenoisePlane* plane = &workspace->planes[0];
  const int2 offset = (int2)(phase & 1, phase >> 1 & 1) * 4;
  const Image runs = {0, 0, plane->levels[0].input.width + offset.x,
                      (plane->levels[0].input.height + offset.y + 7) / 8};
  FOR_EACH_IMAGE_RUN(x, y, runs)
    refine_block(PASS_WORKSPACE, plane, x - offset.x, 8 * y - offset.y, phase == 1);
}
