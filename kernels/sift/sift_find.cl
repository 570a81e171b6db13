// Adds the extrema of one octave's differences of Gaussians to a list, in any order.

#include "sift/sift.clh"

#define MAX_ITERATIONS 5

typedef struct {
  float contrast;
  float edge;
} Thresholds;

INLINE Floats load_differences(global const float* at, uint level_size) {
  return *(global const UnalignedFloats*)(at + level_size) - *(global const UnalignedFloats*)at;
}

INLINE bool is_any(Ints mask) {
#if LANES == 8
  const ulong2 half_mask = as_ulong2(mask.lo | mask.hi);
  return (half_mask.x | half_mask.y) != 0;
#else
  return mask;
#endif
}

// A tie goes to the first sample, so no two neighbors are both maxima, which bounds the list.
INLINE bool is_extremum(SPACE, SamplePosition position) {
  global const float* at = samples + get_sample_index(position);
  const float sign = get_difference(at, position.octave, 0, 0, 0) < 0 ? -1 : 1;
  const float centre = sign * get_difference(at, position.octave, 0, 0, 0);
  bool is_strict_extremum = true;
  REPEAT(i, 27) {
    const float other =
        sign * get_difference(at, position.octave, i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1);
    if (i != 13) is_strict_extremum &= i < 13 ? centre > other : centre >= other;
  }
  return is_strict_extremum;
}

INLINE bool is_inside(Space space, SamplePosition position) {
  return position.level >= 1 && position.level <= space.levels && position.x >= BORDER_WIDTH &&
         position.y >= BORDER_WIDTH && position.x < position.octave.width - BORDER_WIDTH &&
         position.y < position.octave.height - BORDER_WIDTH;
}

// Moves to the sample nearest the vertex. Returns 0 if the iteration does not converge, or
// the extremum has low contrast or lies on an edge.
static Key refine_extremum(SPACE, Thresholds thresholds, SamplePosition position) {
  if (!is_inside(space, position) || !is_extremum(PASS_SPACE, position)) return 0;
  for (int iteration = 0; iteration < MAX_ITERATIONS && is_inside(space, position); ++iteration) {
    const Fit fit = fit_quadratic(PASS_SPACE, position);
    const float3 distance = fabs(fit.offset);
    if (distance.x < 0.5f && distance.y < 0.5f && distance.z < 0.5f) {
      const float response = fabs(fit.value);
      const float ratio = thresholds.edge;
      const bool is_kept =
          response * space.levels >= thresholds.contrast &&
          fit.trace * fit.trace * ratio < (ratio + 1) * (ratio + 1) * fit.determinant;
      return is_kept ? (Key)as_uint(response) << 32 | get_sample_index(position) : 0;
    }
    if (!(distance.x + distance.y + distance.z < 1e6f)) return 0;
    const int3 step = convert_int3_rte(fit.offset);
    position.x += step.x;
    position.y += step.y;
    position.level += step.z;
  }
  return 0;
}

KERNEL sift_find(SPACE, int index, Thresholds thresholds, global uint* count, global Key* keys,
                 uint capacity) {
  if (space.octaves == 0) return;
  const Octave octave = octaves[index];
  const uint size = level_size(octave);
  // The quadratic fit rarely increases a response by a factor of 2.
  const float min_response = thresholds.contrast / (2 * space.levels);
  const struct {
    int width, height;
  } inner = {octave.width - BORDER_WIDTH, octave.height - 2 * BORDER_WIDTH};
  for (int level = 1; level <= space.levels; ++level) {
    FOR_EACH_BLOCK(x, y, inner, LANES) {
      SamplePosition position = {octave, index, level, x, y + BORDER_WIDTH};
      global const float* at = samples + get_sample_index(position);
      const Floats centre = load_differences(at, size);
      if (!is_any(get_magnitude(centre) > min_response)) continue;
      Floats low = centre;
      Floats high = centre;
      REPEAT(i, 9) {
        if (i == 4) continue;
        const Floats other = load_differences(at + (i / 3 - 1) * octave.pitch + i % 3 - 1, size);
        low = MIN(low, other);
        high = MAX(high, other);
      }
      const INDEXED(int) is_local_extremum = {((centre >= high) & (centre > min_response)) |
                                              ((centre <= low) & (centre < -min_response))};
      if (!is_any(is_local_extremum.all)) continue;
      FOR_EACH_LANE(i) {
        position.x = x + i;
        const Key key =
            is_local_extremum.lane[i] ? refine_extremum(PASS_SPACE, thresholds, position) : 0;
        if (!key) continue;
        const uint list_index = atomic_inc(count);
        if (list_index < capacity) keys[list_index] = key;
      }
    }
  }
}
