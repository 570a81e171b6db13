// Merges one band of the input with that of the warped history, as a Kalman filter. A difference
// beyond what the noise and the history's error explain counts as a change of the picture.

#include "denoise/images.clh"

// Relative to the expected energy of the difference, whose measurement varies by about a third.
#define CHANGE_THRESHOLD 1.3f
// A thin line changes few samples of the area, but noise varies more along a line.
#define LINE_THRESHOLD 4.5f
// The least share of the input, which limits how long an error can stay.
#define MIN_GAIN (1.0f / 32)

KERNEL denoise_merge(WORKSPACE, int plane_count, int level) {
  if (PLANE_INDEX >= plane_count) return;
  constant DenoisePlane* plane = &workspace->planes[PLANE_INDEX];
  const Level images = plane->levels[level];
  const Image old_errors = plane->levels[level].errors[~info.history_length & 1];
  const Image new_errors = plane->levels[level].errors[info.history_length & 1];
  FOR_EACH_IMAGE_BLOCK(x, y, images.input) {
    Block merged = load_input_band(work, plane, level, x, y);
    Block gain = 1;
    if (HAS_HISTORY) {
      const int2 position = locate_run(plane, level, x, y);
      // Variances are relative to the noise's.
      const Block error = load_error(
          history, old_errors, (int2)(x, y) + get_motion(PASS_WORKSPACE, plane, level, position));
      const Energy energy = measure_energy(work, images.difference, x, y);
      const float scale = 1 / get_noise_variance(PASS_WORKSPACE, level, position);
      const Block area_change = energy.area * scale - CHANGE_THRESHOLD * (1 + error);
      const Block line_change = energy.line * scale - LINE_THRESHOLD * (1 + error);
      const Block change = MAX(MAX(area_change, line_change), (Block)0);
      gain = MAX(1 - 1 / (1 + error + change), (Block)MIN_GAIN);
      merged -= (1 - gain) * load_block(work, images.difference, x, y);
    }
    store_block(work, images.merged, x, y, merged);
    // The residual needs no collapsing.
    if (level == LEVEL_COUNT - 1) store_block(history, images.mean, x, y, merged);
    const float8 sums = gain.lo + gain.hi;
    *(global ushort4*)(get_row(history, new_errors, y / 2) + x / 2) =
        pack_run((sums.s02460246 + sums.s13571357) * (ERROR_UNIT / 4)).lo;
  }
}
