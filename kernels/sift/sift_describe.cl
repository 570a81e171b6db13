// Writes each keypoint and its descriptor: 4x4 histograms of 8 directions, in OpenCV's order.

#include "sift/sift_patch.clh"

#define GRID_SIZE 4
#define DIRECTIONS 8
#define LENGTH (GRID_SIZE * GRID_SIZE * DIRECTIONS)
// A gradient goes to the eight bins around it. They are kept together, as the corners of the cell
// between them, which makes that one addition on a CPU.
#define CELLS ((GRID_SIZE + 1) * (GRID_SIZE + 1) * DIRECTIONS)
#define CORNER(cell, corner) (CPU ? (cell) * 8 + (corner) : (corner) * CELLS + (cell))

INLINE float8 get_linear_weights(float fraction, float8 signs) {
  return signs * fraction + (1 - signs) / 2;
}

INLINE void add_to_cell(LOCAL Bin* bins, int cell, float amount, float row, float column,
                        float iteration) {
  const float8 contributions = amount *
                               get_linear_weights(row, (float8)(-1, -1, -1, -1, 1, 1, 1, 1)) *
                               get_linear_weights(column, (float8)(-1, -1, 1, 1, -1, -1, 1, 1)) *
                               get_linear_weights(iteration, (float8)(-1, 1, -1, 1, -1, 1, -1, 1));
#if CPU
  *(float8*)(bins + CORNER(cell, 0)) += contributions;
#else
  const float components[] = {contributions.s0, contributions.s1, contributions.s2,
                              contributions.s3, contributions.s4, contributions.s5,
                              contributions.s6, contributions.s7};
  REPEAT(i, 8) ADD_TO(bins[CORNER(cell, i)], components[i]);
#endif
}

// `horizontal` and `vertical` are in cells, in the keypoint's rotated coordinate system.
INLINE void add_gradients(LOCAL Bin* bins, Gradients at, Floats horizontal, Floats vertical,
                          float turns, float scale) {
  const float half_width = (GRID_SIZE + 1) / 2.0f;
  const Ints inside = MAX(get_magnitude(horizontal), get_magnitude(vertical)) < half_width - 1e-4f;
  const Floats weight = approximate_exp((horizontal * horizontal + vertical * vertical) *
                                        (2.0f / (GRID_SIZE * GRID_SIZE)));
  const Floats coordinates[] = {vertical + half_width, horizontal + half_width,
                                (turns + 1 - at.direction) * DIRECTIONS};
  Ints integer_part[3];
  INDEXED(float) fraction[3];
  REPEAT(i, 3) {
    integer_part[i] = CONVERT(int, coordinates[i]);
    fraction[i].all = coordinates[i] - CONVERT(float, integer_part[i]);
  }
  const Ints cell = (integer_part[0] * (GRID_SIZE + 1) + integer_part[1]) * DIRECTIONS +
                    (integer_part[2] & (DIRECTIONS - 1));
  const INDEXED(int) cells = {inside ? cell : 0};
  const INDEXED(float) amounts = {inside ? at.length * weight * scale : 0};
  FOR_EACH_LANE(i) {
    add_to_cell(bins, cells.lane[i], amounts.lane[i], fraction[0].lane[i], fraction[1].lane[i],
                fraction[2].lane[i]);
  }
}

// The x for which |x * slope + offset| < (SIDE + 1) / 2, given 1 / slope.
INLINE float2 get_window_interval(float offset, float inverse) {
  return -offset * inverse + (float2)(-0.5f, 0.5f) * (GRID_SIZE + 1) * fabs(inverse);
}

INLINE void fill_cells(global const float* centre, SamplePosition position, Fit fit, float sigma,
                       float angle, LOCAL Bin* bins) {
  const float width = 3 * sigma;
  const float2 axis = (float2)(cos(angle), sin(angle)) / width;
  const float2 inverse = 1 / (fabs(axis) < 1e-6f ? (float2)1e-6f : axis);
  const int radius =
      (int)((GRID_SIZE + 1) / 2.0f * width * width * (fabs(axis.x) + fabs(axis.y))) + 1;
  const int2 box = clip_interval((int2)(-radius, radius), position.x, position.octave.width);
  const int2 rows = clip_interval((int2)(-radius, radius), position.y, position.octave.height);
  const float scale = get_bin_scale(width + 2);
  prefetch_patch(centre, position.octave.pitch, box, rows);
  for (int y = rows.x + get_local_id(1); y <= rows.y; y += GROUP_Y) {
    const float dy = y - fit.offset.y;
    const float horizontal = dy * axis.y - fit.offset.x * axis.x;
    const float vertical = dy * axis.x + fit.offset.x * axis.y;
    const float2 a = get_window_interval(horizontal, inverse.x);
    const float2 b = get_window_interval(vertical, -inverse.y);
    const int first = (int)MAX(MAX(a.x, b.x), (float)box.x);
    const int last = (int)MIN(MIN(a.y, b.y), (float)box.y);
    for (int x = first + get_local_id(0) * LANES; x <= last; x += GROUP_X * LANES) {
      const Gradients at = load_gradients(centre, position.octave.pitch, x, y, last);
      add_gradients(bins, at, horizontal + at.x * axis.x, vertical - at.x * axis.y, angle / TWO_PI,
                    scale);
    }
  }
}

INLINE float gather_bin(LOCAL const Bin* bins, int bin) {
  const int cell =
      (bin / DIRECTIONS / GRID_SIZE + 1) * (GRID_SIZE + 1) + bin / DIRECTIONS % GRID_SIZE + 1;
  float sum = 0;
  REPEAT(corner, 8) {
    const int cell_index = cell - corner / 4 * (GRID_SIZE + 1) - corner / 2 % 2;
    sum += bins[CORNER(cell_index * DIRECTIONS + ((bin - corner % 2) & (DIRECTIONS - 1)), corner)];
  }
  return sum;
}

// The L2 norm of `values`, each clamped to `limit`.
INLINE float compute_norm(LOCAL const float* values, float limit) {
  float4 sums = 0;
  for (int i = 0; i < LENGTH; i += 4) {
    const float4 clamped = MIN(*(LOCAL const float4*)(values + i), (float4)limit);
    sums += clamped * clamped;
  }
  return sqrt(sums.x + sums.y + sums.z + sums.w);
}

KERNEL sift_describe(SPACE, global const Key* keys, global const Angles* angles,
                     global const uint* sources, uint retained_count, uint capacity,
                     global uint* list) {
  LOCAL Bin bins[8 * CELLS] __attribute__((aligned(32)));
  LOCAL float values[LENGTH] __attribute__((aligned(32)));
  global Keypoint* keypoints = (global Keypoint*)(list + 1);
  global uchar* descriptors = (global uchar*)(keypoints + capacity);
  FOR_EACH_BY_GROUP(k, get_list_length(list, retained_count ? capacity : 0)) {
    const uint candidate = MIN(sources[k] / MAX_ANGLES, retained_count - 1);
    const Key key = keys[candidate];
    const float angle = angles[candidate].angle[sources[k] % MAX_ANGLES];
    const SamplePosition position = decode_key(PASS_SPACE, key);
    const Fit fit = fit_quadratic(PASS_SPACE, position);
    const float sigma = get_sigma(space, position, fit);
    for (int i = LOCAL_INDEX; i < 8 * CELLS; i += LOCAL_SIZE) bins[i] = 0;
    LOCAL_BARRIER;
    fill_cells(samples + get_sample_index(position), position, fit, sigma, angle, bins);
    LOCAL_BARRIER;
    for (int i = LOCAL_INDEX; i < LENGTH; i += LOCAL_SIZE) values[i] = gather_bin(bins, i);
    LOCAL_BARRIER;
    // Clamping large values makes a descriptor depend less on the lighting. Lowe's limit is
    // 0.2; this one gives more matches, and fewer wrong ones.
    const float limit = 0.14f * compute_norm(values, INFINITY);
    const float to_bytes = 512 / (compute_norm(values, limit) + 1e-20f);
    for (int i = LOCAL_INDEX; i < LENGTH; i += LOCAL_SIZE) {
      descriptors[k * LENGTH + i] = (uchar)MIN(MIN(values[i], limit) * to_bytes + 0.5f, 255.0f);
    }
    if (LOCAL_INDEX == 0) {
      const float size = space.step * (1 << position.octave_index);
      const float2 point =
          ((float2)(position.x, position.y) + fit.offset.xy) * size + (space.step - 1) / 2;
      keypoints[k] = (Keypoint){point.x, point.y, sigma * size, angle, as_float((uint)(key >> 32))};
    }
  }
}
