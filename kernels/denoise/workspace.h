// The memory and the settings of the denoiser's kernels. The host includes this too.
#ifndef DENOISE_WORKSPACE_H
#define DENOISE_WORKSPACE_H

// Level l is reduced l times. The last one is the residual of the Laplacian pyramid.
#define LEVEL_COUNT 5
// Motion is estimated for patches of 8 by 8 samples, at this distance.
#define PATCH_STEP 4
// Noise is measured on up to this many blocks along each axis, and for this many ranges of luma.
#define MAX_BLOCK_COUNT 40
#define BRIGHTNESS_COUNT 8
// The estimate is interpolated to this many.
#define LUMA_STEP_COUNT 32
// A plane has a histogram of the noise's variance for each level and each brightness of level 0,
// both from the frame alone and from its difference to the history.
#define HISTOGRAM_COUNT (LEVEL_COUNT + BRIGHTNESS_COUNT)
#define BIN_COUNT 96
// What one 8-bit level counts in an Image.
#define LEVEL_UNIT 128

// Signed 16-bit samples with an offset of 32768, so that pyramid/pyrdown.cl can reduce them.
// `offset` and `stride` count samples, and are multiples of 8.
typedef struct {
  int offset;
  int stride;
  int width;
  int height;
} Image;

// One level of one plane.
typedef struct {
  // These are in `work`. The Gaussian pyramid of the input:
  Image input;
  // That of the input minus the warped history. It becomes Laplacian, and then holds the output.
  Image difference;
  // The Laplacian pyramid of the new history. Level 0 of luma then holds its refined output.
  Image merged;
  // These are in `history`. The Gaussian pyramid of all frames so far:
  Image mean;
  // Its error variance relative to the noise's, at half the size, for even and for odd frames.
  Image errors[2];
} Level;

typedef struct {
  Level levels[LEVEL_COUNT];
  // The subsampling against luma.
  int shift_x;
  int shift_y;
  float strength;
} DenoisePlane;

typedef struct {
  DenoisePlane planes[3];
  // In `work`: the x and y of each patch's motion, from level 1 on, in 1/64 of a sample of level 0.
  Image motion[LEVEL_COUNT][2];
  // The standard deviation of white noise, or 0 to estimate it.
  float sigma;
  // Converts that to the 8-bit levels of the user's format.
  float sigma_to_levels;
  int is_temporal;
} Workspace;

// The state of the noise estimate.
typedef struct {
  // Of luma, in 8-bit levels.
  float sigma;
  // The variance at a level and a brightness is the product of these two.
  float level_gains[3][LEVEL_COUNT];
  float variances[3][BRIGHTNESS_COUNT];
  // That product for each step of luma, times the square of the strength.
  float table[3][LEVEL_COUNT][LUMA_STEP_COUNT];
  // Of each histogram: the noise's variance, and the number of blocks.
  float measurements[3][2][HISTOGRAM_COUNT][2];
} Noise;

#endif
