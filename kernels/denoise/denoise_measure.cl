// Counts the variances of blocks in the input's bands, and in those of its difference to the
// history.

#include "denoise/histograms.clh"

// A block with less variance than this is flat.
#define FLAT_VARIANCE (0.02f * LEVEL_UNIT * LEVEL_UNIT)
// The squared mean magnitude of Gaussian noise is 0.64 of its variance. Lines and edges have less.
#define MIN_NOISE_SHAPE 0.4f

INLINE void count_block(global int* histograms, int plane, int kind, int level, int brightness,
                        float variance) {
  const int bin = clamp_index((int)(native_log2(variance + 1) * BINS_PER_OCTAVE), BIN_COUNT);
  atomic_inc(get_histogram(histograms, plane, kind, level) + bin);
  if (level == 0)
    atomic_inc(get_histogram(histograms, plane, kind,
                             LEVEL_COUNT + brightness * BRIGHTNESS_COUNT / LUMA_STEP_COUNT) +
               bin);
}

INLINE void measure_block(WORKSPACE, global int* histograms, int plane_index, int level, int x,
                          int y) {
  constant DenoisePlane* plane = &workspace->planes[plane_index];
  constant Level* images = &plane->levels[level];
  float8 magnitudes = 0;
  float8 squares = 0;
  float8 differences = 0;
  float8 squared_differences = 0;
  NO_UNROLL
  for (int j = 0; j < 8; j += 2) {
    const Block band = load_input_band(work, plane, level, x, y + j);
    const Block difference = load_block(work, images->difference, x, y + j);
    magnitudes += get_magnitude(band.lo) + get_magnitude(band.hi);
    squares += band.lo * band.lo + band.hi * band.hi;
    differences += difference.lo + difference.hi;
    squared_differences += difference.lo * difference.lo + difference.hi * difference.hi;
  }
  const float variance = sum_lanes(squares) / 64;
  const int2 position = locate_run(plane, level, x, y + 4);
  const int brightness = get_luma_step(PASS_WORKSPACE, position);
  // Black borders and clipped highlights say nothing about the noise of the picture.
  const bool is_clipped = brightness < 3 || brightness >= LUMA_STEP_COUNT - 3;
  if (is_clipped && variance * (1 << 3 * level) < FLAT_VARIANCE) return;
  const float magnitude = sum_lanes(magnitudes) / 64;
  if (magnitude * magnitude >= MIN_NOISE_SHAPE * variance)
    count_block(histograms, plane_index, SPATIAL, level, brightness, variance);
  if (!HAS_HISTORY) return;
  const int2 source = (int2)(x, y + 4) + get_motion(PASS_WORKSPACE, plane, level, position);
  const float error =
      sum_lanes(load_error(history, images->errors[~info.history_length & 1], source).lo) / 8;
  const float mean = sum_lanes(differences) / 64;
  count_block(histograms, plane_index, TEMPORAL, level, brightness,
              MAX(sum_lanes(squared_differences) / 64 - mean * mean, 0.0f) / (1 + error));
}

// The grid has a run for each block, and a layer for each level of each plane.
KERNEL denoise_measure(WORKSPACE, global int* histograms, int plane_count) {
  const int plane = PLANE_INDEX / LEVEL_COUNT;
  const int level = PLANE_INDEX % LEVEL_COUNT;
  if (plane >= plane_count) return;
  const Image image = workspace->planes[plane].levels[level].input;
  const int2 block_count = (int2)(image.width, image.height) / 8;
  const Image runs = {0, 0, 8 * MIN(block_count.x, MAX_BLOCK_COUNT),
                      MIN(block_count.y, MAX_BLOCK_COUNT)};
  FOR_EACH_IMAGE_RUN(x, y, runs)
    measure_block(PASS_WORKSPACE, histograms, plane, level, x * block_count.x / runs.width * 8,
                  y * block_count.y / runs.height * 8);
}
