// Adds the denoiser's correction to one plane of a frame, which keeps all the bits of its samples.

#include "common/plane.clh"
#include "denoise/channel_mixing.h"
#include "denoise/images.clh"

KERNEL denoise_export(WORKSPACE, READS(src0), WRITES(dst0), const ChannelMixing mixing) {
  FOR_EACH_IMAGE_RUN(x, y, dst0) {
    const Pixels pixels = LOAD(src0, x, y, IS_INTERIOR(src0, x, LANES), REPLICATE);
    float8 corrections[MIXED_PLANE_COUNT];
    REPEAT(i, MIXED_PLANE_COUNT) {
      constant Level* level = workspace->planes[mixing.first_plane + i].levels;
      corrections[i] =
          load_run(work, mixing.first_plane + i == 0 ? level->merged : level->difference, x, y) -
          load_run(work, level->input, x, y);
    }
    Pixels result = 0;
    REPEAT(c, src0_CHANNELS) {
      float8 run = SCALED_CHANNEL(src0, pixels, c, 1.0f);
      REPEAT(i, MIXED_PLANE_COUNT) run += corrections[i] * mixing.weights[i][c];
      result |= IN_CHANNEL(dst0, round_to_codes(run, MAX_OF(dst0)), c);
    }
    STORE(dst0, x, y, result);
  }
}
