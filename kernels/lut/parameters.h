// The parameters of a color transform. The host includes this too, after common/affine.h.
#ifndef LUT_PARAMETERS_H
#define LUT_PARAMETERS_H

// How the input is coded.
enum { FULL_RANGE, LIMITED_RANGE, YUV };

// The flags of TransformParameters.stages.
enum {
  CURVES = 1,
  ALPHA_CURVE = 2,
  MATRIX = 4,
  TETRAHEDRAL = 8,
  TRILINEAR = 16,
  PACKED = 32,
  BLEND = 64
};

// value * scale + offset runs from 0 at a table's first entry to 1 at its last.
typedef struct {
  int size;
  float scale[4];
  float offset[4];
} TableAxes;

typedef struct {
  int stages;
  float strength;
  TableAxes curves;
  TableAxes cube;
  AffineMatrix matrix;
  float packed_min;
  float packed_span;
  // 1.0. As a variable, it lets one instruction mask a packed entry and set its exponent.
  float one;
} TransformParameters;

#endif
