// Estimates the noise from the histograms. Detail and motion only add to a block's variance, so a
// low percentile of each histogram is near the noise's, and the lower of the two kinds is nearer.

#include "denoise/histograms.clh"

#define PERCENTILE 0.2f
// The mean variance of blocks of pure noise, divided by that percentile.
#define PERCENTILE_TO_MEAN 1.2f
#define MIN_BLOCK_COUNT 8
// How much the variance can grow from one brightness to the next.
#define MAX_BRIGHTNESS_RATIO 1.5f
// How much it can exceed that of the whole plane.
#define MAX_BRIGHTNESS_GAIN 4
#define MAX_VARIANCE (60.0f * 60 * LEVEL_UNIT * LEVEL_UNIT)

INLINE float2 find_percentile(global const int* histogram) {
  int count = 0;
  for (int bin = 0; bin < BIN_COUNT; ++bin) count += histogram[bin];
  float remainder = count * PERCENTILE;
  float position = 0;
  for (int bin = 0; bin < BIN_COUNT; ++bin) {
    if (remainder > 0 && histogram[bin] > 0) position = bin + MIN(remainder / histogram[bin], 1.0f);
    remainder -= histogram[bin];
  }
  return (float2)(native_exp2(position / BINS_PER_OCTAVE) - 1, count);
}

// Gives `fallback` if the histogram has too few blocks.
INLINE float get_measurement(global const Noise* noise, int plane, int kind, int index,
                             float fallback) {
  global const float* measurement = noise->measurements[plane][kind][index];
  return measurement[1] >= MIN_BLOCK_COUNT ? measurement[0] : fallback;
}

INLINE float get_least_measurement(global const Noise* noise, int plane, int index,
                                   float fallback) {
  const float least = MIN(get_measurement(noise, plane, SPATIAL, index, INFINITY),
                          get_measurement(noise, plane, TEMPORAL, index, INFINITY));
  return least < INFINITY ? MIN(least, MAX_VARIANCE) : fallback;
}

// The first estimates are averaged, and later ones follow within a few frames.
INLINE void update_estimate(WORKSPACE, global float* estimate, float measurement) {
  if (HAS_HISTORY)
    measurement =
        *estimate + (measurement - *estimate) * MAX(0.125f, 1.5f / (info.history_length + 1));
  *estimate = measurement;
}

INLINE void estimate_variances(WORKSPACE, int plane, float overall) {
  for (int i = 0; i < BRIGHTNESS_COUNT; ++i) {
    float variance = get_least_measurement(noise, plane, LEVEL_COUNT + i, overall);
    // A brightness can consist of texture. The darkest and the brightest can be clipped.
    for (int other = 1; other < BRIGHTNESS_COUNT - 1; ++other) {
      const float limit =
          MAX(get_least_measurement(noise, plane, LEVEL_COUNT + other, INFINITY), overall);
      variance = MIN(variance, limit * native_powr(MAX_BRIGHTNESS_RATIO, (float)abs(other - i)));
    }
    update_estimate(PASS_WORKSPACE, &noise->variances[plane][i],
                    MIN(variance, overall * MAX_BRIGHTNESS_GAIN));
  }
}

// Coarse levels are mostly picture, so their noise is bounded by that of the finer level: tightly
// for one frame alone, and loosely for the difference to the history. Chroma can be more blotchy.
INLINE void estimate_level_gains(WORKSPACE, int plane, float overall) {
  float finer = overall;
  noise->level_gains[plane][0] = 1;
  for (int level = 1; level < LEVEL_COUNT; ++level) {
    const float white = finer * kWhiteGains[level] / kWhiteGains[level - 1];
    const float spatial =
        level < LEVEL_COUNT - 1 ? get_measurement(noise, plane, SPATIAL, level, white) : white;
    const float temporal = get_measurement(noise, plane, TEMPORAL, level, INFINITY);
    const float tight = white * (level > 1 ? 1 : plane == 0 ? 1.5f : 3);
    const float loose = finer * (level > 2 ? 0.3f : plane == 0 ? 0.5f : 2);
    finer = temporal < INFINITY
                ? MIN(MIN(temporal, level < LEVEL_COUNT - 1 ? spatial : INFINITY), loose)
                : MIN(spatial, tight);
    update_estimate(PASS_WORKSPACE, &noise->level_gains[plane][level], finer / MAX(overall, 1.0f));
  }
}

INLINE void fill_table(WORKSPACE, int plane, int step) {
  const float index = clamp((step + 0.5f) * BRIGHTNESS_COUNT / LUMA_STEP_COUNT - 0.5f, 0.0f,
                            BRIGHTNESS_COUNT - 1.001f);
  global const float* variances = noise->variances[plane] + (int)index;
  const float strength = workspace->planes[plane].strength;
  const float variance = mix(variances[0], variances[1], index - (int)index) * strength * strength;
  REPEAT(level, LEVEL_COUNT)
    noise->table[plane][level][step] = variance * noise->level_gains[plane][level] + 1e-3f;
}

// Stage 0 has a run for each histogram, and stage 1 has one for each plane.
KERNEL denoise_estimate(WORKSPACE, global int* histograms, int plane_count, int stage) {
  const int plane = PLANE_INDEX;
  if (plane >= plane_count) return;
  const Image runs = {0, 0, stage == 0 ? 8 * HISTOGRAM_COUNT : 8, stage == 0 ? 2 : 1};
  FOR_EACH_IMAGE_RUN(x, kind, runs) {
    if (stage == 0) {
      const float2 measurement = find_percentile(get_histogram(histograms, plane, kind, x / 8));
      noise->measurements[plane][kind][x / 8][0] = measurement.x * PERCENTILE_TO_MEAN;
      noise->measurements[plane][kind][x / 8][1] = measurement.y;
      continue;
    }
    const float given = workspace->sigma * workspace->sigma;
    const float overall =
        given > 0 ? given * kWhiteGains[0] : get_least_measurement(noise, plane, 0, 0);
    if (given > 0) {
      for (int i = 0; i < BRIGHTNESS_COUNT; ++i) noise->variances[plane][i] = overall;
      for (int i = 0; i < LEVEL_COUNT; ++i)
        noise->level_gains[plane][i] = kWhiteGains[i] / kWhiteGains[0];
    } else {
      estimate_variances(PASS_WORKSPACE, plane, overall);
      estimate_level_gains(PASS_WORKSPACE, plane, overall);
    }
    if (plane == 0)
      update_estimate(PASS_WORKSPACE, &noise->sigma,
                      sqrt(overall / kWhiteGains[0]) * workspace->sigma_to_levels);
    for (int step = 0; step < LUMA_STEP_COUNT; ++step) fill_table(PASS_WORKSPACE, plane, step);
  }
}
