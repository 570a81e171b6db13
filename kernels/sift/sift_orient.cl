// Finds each candidate's directions: the peaks of a histogram of the gradients around it.

#include "sift/sift_patch.clh"

#define BINS 36
#define PEAK_RATIO 0.8f

INLINE void fill_histogram(SPACE, Key key, LOCAL Bin* bins) {
  const SamplePosition position = decode_key(PASS_SPACE, key);
  const Fit fit = fit_quadratic(PASS_SPACE, position);
  const float window_sigma = 1.5f * get_sigma(space, position, fit);
  const int radius = (int)(3 * window_sigma + 0.5f);
  const float scale = get_bin_scale(2 * radius + 1);
  const float exponent_scale = 1 / (2 * window_sigma * window_sigma);
  const int2 columns = clip_interval((int2)(-radius, radius), position.x, position.octave.width);
  const int2 rows = clip_interval((int2)(-radius, radius), position.y, position.octave.height);
  global const float* centre = samples + get_sample_index(position);
  prefetch_patch(centre, position.octave.pitch, columns, rows);
  for (int y = rows.x + get_local_id(1); y <= rows.y; y += GROUP_Y) {
    for (int x = columns.x + get_local_id(0) * LANES; x <= columns.y; x += GROUP_X * LANES) {
      const Gradients at = load_gradients(centre, position.octave.pitch, x, y, columns.y);
      const Floats dx = at.x - fit.offset.x;
      const float dy = y - fit.offset.y;
      const Floats amount =
          at.length * approximate_exp((dx * dx + dy * dy) * exponent_scale) * scale;
      // Sharing a gradient between two bins makes the peaks more stable.
      const Ints integer_part = CONVERT(int, at.direction* BINS);
      const INDEXED(float) upper = {amount * (at.direction * BINS - CONVERT(float, integer_part))};
      const INDEXED(float) lower = {amount - upper.all};
      const INDEXED(int) bin_indices = {AS(uint, integer_part) < BINS ? integer_part : 0};
      const INDEXED(int) next = {bin_indices.all < BINS - 1 ? bin_indices.all + 1 : 0};
      FOR_EACH_LANE(i) {
        ADD_TO(bins[bin_indices.lane[i]], lower.lane[i]);
        ADD_TO(bins[next.lane[i]], upper.lane[i]);
      }
    }
  }
}

#define CIRCULAR_BIN(bins, i, step) ((float)(bins)[((i) + BINS + (step)) % BINS])

// Takes the highest peaks, and moves each to the vertex of its parabola.
INLINE void find_peaks(LOCAL float* heights, global Angles* found) {
  float min_height = 0;
  ulong used_mask = 0;
  uint count = 0;
  for (; count < MAX_ANGLES; ++count) {
    int best = -1;
    float highest = min_height;
    for (int i = 0; i < BINS; ++i) {
      const float height = heights[i];
      if (height > highest && !(used_mask >> i & 1) && height > CIRCULAR_BIN(heights, i, -1) &&
          height >= CIRCULAR_BIN(heights, i, 1)) {
        best = i;
        highest = height;
      }
    }
    if (best < 0) break;
    used_mask |= 1ul << best;
    if (count == 0) min_height = PEAK_RATIO * highest;
    const float before = CIRCULAR_BIN(heights, best, -1) - highest;
    const float after = CIRCULAR_BIN(heights, best, 1) - highest;
    const float turns = (best + (before - after) / (2 * (before + after))) / BINS;
    found->angle[count] = TWO_PI * (turns < 0 ? turns + 1 : turns);
  }
  found->count = count;
}

KERNEL sift_orient(SPACE, global const uint* count, uint retained_count, global const Key* keys,
                   global Angles* angles) {
  LOCAL Bin bins[BINS];
  LOCAL float heights[BINS];
  FOR_EACH_BY_GROUP(k, get_list_length(count, retained_count)) {
    for (int i = LOCAL_INDEX; i < BINS; i += LOCAL_SIZE) bins[i] = 0;
    LOCAL_BARRIER;
    // Two extrema can converge to one sample. The second then has no peak.
    if (k == 0 || keys[k] != keys[k - 1]) fill_histogram(PASS_SPACE, keys[k], bins);
    LOCAL_BARRIER;
    for (int i = LOCAL_INDEX; i < BINS; i += LOCAL_SIZE) {
      heights[i] = CIRCULAR_BIN(bins, i, -2) + CIRCULAR_BIN(bins, i, 2) +
                   4 * (CIRCULAR_BIN(bins, i, -1) + CIRCULAR_BIN(bins, i, 1)) +
                   6 * CIRCULAR_BIN(bins, i, 0);
    }
    LOCAL_BARRIER;
    if (LOCAL_INDEX == 0) find_peaks(heights, &angles[k]);
  }
}
