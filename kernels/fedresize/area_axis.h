// The host includes this too.
#ifndef FEDRESIZE_AREA_AXIS_H
#define FEDRESIZE_AREA_AXIS_H

// One axis of one plane. Lengths are in integer units, so overlaps are exact. The window of output
// sample i begins at clamp(i * window_length + phase, 0, last_begin).
typedef struct {
  int window_length;
  int sample_length;
  int phase;
  int last_begin;
} AreaAxis;

#endif
