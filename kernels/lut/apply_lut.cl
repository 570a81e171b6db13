// Applies a color transform to a frame.

#include "lut/apply_lut.clh"

#include "common/frames.clh"

KERNEL apply_lut(SOURCE, DESTINATION, const Layout size, SETTINGS) {
  transform_frame(PASS_SOURCE, PASS_DESTINATION, PASS_SETTINGS, size);
}
