// The host includes this too.
#ifndef COMMON_AFFINE_H
#define COMMON_AFFINE_H

// Rows of three factors and an offset.
typedef struct {
  float row[3][4];
} AffineMatrix;

#endif
