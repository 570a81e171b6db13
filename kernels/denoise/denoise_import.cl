// Copies one plane of a frame to level 0 of the input's pyramids.

#include "common/plane.clh"
#include "denoise/channel_mixing.h"
#include "denoise/images.clh"

KERNEL denoise_import(WORKSPACE, READS(src0), const ChannelMixing mixing) {
  FOR_EACH_IMAGE_RUN(x, y, src0) {
    const Pixels pixels = LOAD(src0, x, y, IS_INTERIOR(src0, x, LANES), REPLICATE);
    REPEAT(i, MIXED_PLANE_COUNT) {
      float8 run = 0;
      REPEAT(c, src0_CHANNELS) run += SCALED_CHANNEL(src0, pixels, c, 1.0f) * mixing.weights[i][c];
      store_run(work, workspace->planes[mixing.first_plane + i].levels[0].input, x, y, run);
    }
  }
}
