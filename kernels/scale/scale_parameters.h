// The parameters of scale/scale.clh. The host includes this too.
#ifndef SCALE_SCALE_PARAMETERS_H
#define SCALE_SCALE_PARAMETERS_H

#include "common/affine.h"

// The weights of this many adjacent outputs are interleaved. The rows of a block also share their
// first tap, so that one load of an input row serves all of them.
#define BLOCK_COLUMNS 8
#define BLOCK_ROWS 4

typedef struct {
  // Where this axis starts in the table of first taps, and in that of weights.
  int first_offset;
  int weight_offset;
  // All taps lie inside the plane.
  int tap_count;
  int block_count;
} ScaleAxis;

// The channels that have one sampling grid in the input, and one in the output.
typedef struct {
  ScaleAxis columns;
  ScaleAxis rows;
} ScaleGrid;

typedef struct {
  ScaleGrid grids[2];
  // With LOADS_AS_YUV.
  AffineMatrix to_yuv;
  // The output's codes outside the picture's columns and rows.
  float border[4];
  int left;
  int right;
  int top;
  int bottom;
} ScaleParameters;

#endif
