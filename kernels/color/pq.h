// SMPTE ST 2084, from light to codes, both from 0 to 1. The host includes this too.
#ifndef COLOR_PQ_H
#define COLOR_PQ_H

#ifdef __OPENCL_C_VERSION__
#include "common/power.clh"
#define PQ_FUNCTION INLINE Floats
#define PQ_REAL Floats
#else
#include <cmath>
#define PQ_FUNCTION inline double
#define PQ_REAL double
PQ_FUNCTION raise_to(double base, double exponent) {
  return std::pow(std::fmax(base, 0), exponent);
}
#endif

// In cd/m2.
#define PQ_PEAK 10000
#define PQ_M1 (2610.0F / 16384)
#define PQ_M2 (2523.0F / 32)
#define PQ_C1 (3424.0F / 4096)
#define PQ_C2 (2413.0F / 128)
#define PQ_C3 (2392.0F / 128)

PQ_FUNCTION encode_pq(PQ_REAL light) {
  const PQ_REAL root = raise_to(light, PQ_M1);
  return raise_to((PQ_C1 + PQ_C2 * root) / (1 + PQ_C3 * root), PQ_M2);
}

#endif
