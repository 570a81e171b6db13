// What a kernel can know about the current frame. The host includes this too.
#ifndef COMMON_FRAME_INFO_H
#define COMMON_FRAME_INFO_H

typedef struct {
  // The stream time in seconds. A frame without a timestamp has the previous frame's.
  float time;
  // How many frames have run the same passes since the start, a flush, a discontinuity or new caps.
  // Scratch memory holds what they wrote. After many frames, only the lowest bit keeps counting.
  int history_length;
} FrameInfo;

#endif
