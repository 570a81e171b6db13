// Turns one level of the difference's Gaussian pyramid into a Laplacian band, in place.

#include "denoise/images.clh"

KERNEL denoise_subtract(WORKSPACE, int plane_count, int level) {
  if (PLANE_INDEX >= plane_count) return;
  constant Level* levels = workspace->planes[PLANE_INDEX].levels + level;
  const Image fine = levels[0].difference;
  const Image coarse = levels[1].difference;
  FOR_EACH_IMAGE_BLOCK(x, y, fine)
    store_block(work, fine, x, y,
                load_block(work, fine, x, y) - upsample_block(work, coarse, x, y));
}
