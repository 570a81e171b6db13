// Where the pixels of a plane are. The host includes this too.
#ifndef COMMON_LAYOUT_H
#define COMMON_LAYOUT_H

#ifdef __OPENCL_C_VERSION__
typedef long cl_long;
#else
#include <CL/cl_platform.h>
#endif

typedef struct {
  // In a buffer: the bytes before the first pixel, a multiple of the pixel size.
  cl_long offset;
  // From one row to the next: bytes in a buffer, rows in an image.
  int stride;
  int width;
  int height;
  // In an image: the position of the first pixel. With LAYERED, `left` is the bytes to the next
  // plane.
  int left;
  int top;
  // 0, which the compiler cannot know; see scale_field().
  int zero;
} Layout;

#endif
