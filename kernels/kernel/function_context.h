// What kernel/user_function.clh needs to know about the stream. The host includes this too.
#ifndef KERNEL_FUNCTION_CONTEXT_H
#define KERNEL_FUNCTION_CONTEXT_H

#include "common/affine.h"

typedef struct {
  // Between codes and RGB from 0 to 1.
  AffineMatrix to_rgb;
  AffineMatrix from_rgb;
  // Of the whole frame, also while one field is processed.
  int width;
  int height;
  // Row y of the planes is row (y << field_shift) + field_parity of the frame.
  int field_shift;
  int field_parity;
} GstclFunctionContext;

#endif
