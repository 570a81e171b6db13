// Converts a frame to another format.

#include "convert/convert.clh"

#include "common/frames_baseline.clh"

KERNEL convert_baseline(SOURCE, DESTINATION, const Layout size, SETTINGS) {
  transform_frame(PASS_SOURCE, PASS_DESTINATION, PASS_SETTINGS, size);
}
