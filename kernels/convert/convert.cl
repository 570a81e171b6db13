// Converts between formats.
//   MIXES  0 if each channel depends only on itself

#define SETTINGS const Affine matrix
#define PASS_SETTINGS matrix
#include "common/frames.clh"

INLINE Color transform(SETTINGS, Color color) {
  Color result = MIXES ? apply_affine(matrix, color) : apply_diagonal(matrix, color);
  result.channel[3] = scale_alpha(color.channel[3]);
  return result;
}

KERNEL convert(SOURCE, DESTINATION, const Layout size, SETTINGS) {
  transform_frame(PASS_SOURCE, PASS_DESTINATION, PASS_SETTINGS, size);
}
