// Relates the channels of one plane of a frame to the denoiser's planes. The host includes this
// too.
#ifndef DENOISE_CHANNEL_MIXING_H
#define DENOISE_CHANNEL_MIXING_H

typedef struct {
  // From each channel to the denoiser's plane `first_plane` + i, or back.
  float weights[3][4];
  int first_plane;
} ChannelMixing;

// Four channels have three colors.
#define MIXED_PLANE_COUNT (src0_CHANNELS < 3 ? src0_CHANNELS : 3)

#endif
