// The values of the macros that describe a frame in frame_formats.clh. The host includes this too.
#ifndef COMMON_FRAME_KINDS_H
#define COMMON_FRAME_KINDS_H

#define GRAY 0
// RGB or 4:4:4 YUV in one plane.
#define PACKED_444 1
// RGB or YUV, with an optional fourth plane for alpha.
#define PLANAR 2
#define SEMI_PLANAR 3
#define PACKED_422 4

#define FULL 0
// Each pixel takes the sample that covers it, and a sample is the mean of its pixels.
#define BLOCKWISE 1
// Linear, with the samples between two pixels, or on the first of them.
#define CENTERED 2
#define COSITED 3

#endif
