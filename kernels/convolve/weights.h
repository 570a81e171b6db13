// The weights of a correlation in constant memory. The host includes this too.
#ifndef CONVOLVE_WEIGHTS_H
#define CONVOLVE_WEIGHTS_H

// Each row of weights is centered among this many floats, which are otherwise 0.
#define WEIGHT_PITCH 256
// correlate.cl sums this many taps of a row at a time.
#define TAP_STEP 4

typedef enum {
  // The horizontal weights, then the vertical ones.
  SEPARABLE_WEIGHTS,
  ROW_MAJOR_WEIGHTS,
  COLUMN_MAJOR_WEIGHTS
} WeightLayout;

#endif
