// Applies a color transform to a frame.

#include "lut/apply_lut.clh"

#include "common/frames_baseline.clh"

KERNEL apply_lut_baseline(SOURCE, DESTINATION, const Layout size, SETTINGS) {
  transform_frame(PASS_SOURCE, PASS_DESTINATION, PASS_SETTINGS, size);
}
