// Covers a rectangle with squares of one color each.

// The rectangle, in pixels. The defaults cover any frame.
#pragma parameter x 0
#pragma parameter y 0
#pragma parameter width 16384
#pragma parameter height 16384
// The side of a square, in pixels.
#pragma parameter size 16

float4 process_pixel(FRAME, int2 position) {
  const float2 corner = (float2)(PARAMETER(x), PARAMETER(y));
  const float2 offset = (float2)(position.x, position.y) + 0.5f - corner;
  if (offset.x < 0 || offset.y < 0 || offset.x >= PARAMETER(width) || offset.y >= PARAMETER(height))
    return READ_PIXEL(position);
  const float size = PARAMETER(size) > 1 ? PARAMETER(size) : 1;
  const float2 square = corner + (float2)((int)(offset.x / size), (int)(offset.y / size)) * size;
  // The mean of the pixels at the centers of the square's quarters.
  float4 sum = 0;
  for (int i = 0; i < 4; ++i) {
    const float2 point = square + (float2)(1 + i % 2 * 2, 1 + i / 2 * 2) * (size / 4);
    sum += READ_PIXEL((int2)((int)point.x, (int)point.y));
  }
  return sum / 4;
}
