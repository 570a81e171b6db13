// The types of the SIFT kernels that the host includes too.
#ifndef SIFT_TYPES_H
#define SIFT_TYPES_H

typedef struct {
  unsigned int first;
  int width;
  int height;
  int pitch;
} Octave;

typedef struct {
  int octaves;
  int levels;
  float sigma;
  // The size of a sample of the first octave, in the frame's pixels.
  float step;
} Space;

#define MAX_ANGLES 4

// The directions that a candidate has, strongest first.
typedef struct {
  unsigned int count;
  float angle[MAX_ANGLES];
} Angles;

#endif
