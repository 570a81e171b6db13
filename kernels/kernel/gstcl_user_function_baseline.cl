// Runs a user's function for each pixel.

#include "kernel/user_function.clh"

#include "common/frames_baseline.clh"

KERNEL gstcl_user_function_baseline(SOURCE, DESTINATION, const Layout size, SETTINGS) {
  transform_frame(PASS_SOURCE, PASS_DESTINATION, PASS_SETTINGS, size);
}
