// Adds one merged band to the coarser levels: as it is for the history, and for the output after a
// Wiener filter against the error that remains in it.

#include "denoise/images.clh"

// Energy up to this multiple of the error counts as no detail.
#define DETAIL_THRESHOLD 1.15f

KERNEL denoise_collapse(WORKSPACE, int plane_count, int level) {
  if (PLANE_INDEX >= plane_count) return;
  constant DenoisePlane* plane = &workspace->planes[PLANE_INDEX];
  const Level images = plane->levels[level];
  const Level coarser = plane->levels[level + 1];
  const Image coarser_output = level == LEVEL_COUNT - 2 ? coarser.merged : coarser.difference;
  const Image errors = plane->levels[level].errors[info.history_length & 1];
  FOR_EACH_IMAGE_BLOCK(x, y, images.input) {
    const Block band = load_block(work, images.merged, x, y);
    const Block error = load_error(history, errors, (int2)(x, y)) *
                        get_noise_variance(PASS_WORKSPACE, level, locate_run(plane, level, x, y));
    const Block detail =
        MAX(measure_energy(work, images.merged, x, y).area - DETAIL_THRESHOLD * error, (Block)0);
    store_block(history, images.mean, x, y, band + upsample_block(history, coarser.mean, x, y));
    store_block(work, images.difference, x, y,
                band * detail / (detail + error) + upsample_block(work, coarser_output, x, y));
  }
}
