// The parameters of color/light_conversion.clh. The host includes this too.
#ifndef COLOR_LIGHT_CONVERSION_H
#define COLOR_LIGHT_CONVERSION_H

#include "common/affine.h"

#define TRANSFER_SDR 0
#define TRANSFER_LINEAR 1
#define TRANSFER_LOG100 2
#define TRANSFER_LOG316 3
#define TRANSFER_PQ 4
#define TRANSFER_HLG 5

#define TONE_CURVE_BT2390 0
#define TONE_CURVE_HABLE 1
#define TONE_CURVE_CLIP 2

// Light is in units of the destination's peak.
typedef struct {
  AffineMatrix to_primaries;
  // The weights of R, G and B in luminance.
  float source_weights[3];
  float destination_weights[3];
  // The light of the source's highest code, and of its brightest content.
  float source_scale;
  float source_peak;
  // Converts light to PQ's unit.
  float to_pq_unit;
  // As PQ codes: where BT.2390's curve starts, the source's peak, and the destination's.
  float knee_code;
  float source_peak_code;
  float destination_peak_code;
} LightConversion;

#endif
