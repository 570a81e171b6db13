// The bilateral filter at any radius.
//   RADIUS, BORDER_RULE  optional, on a CPU: the values of `radius` and `border`

#include "bilateral/bilateral.clh"

#ifdef RADIUS
#define MAX_RADIUS RADIUS
#define UNROLL_WINDOW UNROLL
#else
#define MAX_RADIUS 32
#define UNROLL_WINDOW
#endif

#if CPU
#include "bilateral/bilateral_rows.clh"
#else
#include "bilateral/bilateral_ring.clh"
#endif

KERNEL bilateral(SOURCE, DESTINATION, float scale, float space, int radius, int border) {
#ifdef RADIUS
  radius = RADIUS;
  border = BORDER_RULE;
#endif
  const Window window = {radius, border, scale};
#if CPU
  if (FIRST_COLUMN < dst0.width && FIRST_ROW < dst0.height) {
    filter(PASS_SOURCE, PASS_DESTINATION, window, space);
  }
#else
  LOCAL Ring ring[1];
  filter(PASS_SOURCE, PASS_DESTINATION, window, space, ring);
#endif
}
