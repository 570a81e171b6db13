// Shows a level of the scale space in gray, stretched over a plane.

#include "sift/sift.clh"

#include "sift/paint.clh"

// The values of the `view` property.
enum { GAUSSIAN = 2, DIFFERENCE, GRADIENT };

INLINE float get_intensity(SPACE, SamplePosition position, int view) {
  global const float* at = samples + get_sample_index(position);
  if (view == GAUSSIAN) return *at;
  if (view == DIFFERENCE) return 0.5f + 4 * get_difference(at, position.octave, 0, 0, 0);
  const int pitch = position.octave.pitch;
  const float horizontal = at[position.x + 1 < position.octave.width] - at[-(position.x > 0)];
  const float vertical =
      at[(position.y + 1 < position.octave.height) * pitch] - at[-(position.y > 0) * pitch];
  return 2 * sqrt(horizontal * horizontal + vertical * vertical);
}

KERNEL sift_view(WRITES(dst0), SPACE, int octave, int level, int view, float4 black, float4 white) {
  FOR_EACH_BLOCK(x, y, dst0, 1) {
    SamplePosition position = {octaves[octave], octave, level};
    position.x = x * position.octave.width / dst0.width;
    position.y = y * position.octave.height / dst0.height;
    store_codes(
        PASS(dst0), x, y,
        black + (white - black) * clamp(get_intensity(PASS_SPACE, position, view), 0.0f, 1.0f));
  }
}
