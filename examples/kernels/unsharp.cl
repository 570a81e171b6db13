// Sharpens by adding the difference between the picture and a blurred copy.

// How much of the difference is added.
#pragma parameter amount 1
// Differences up to this, from 0 to 1, are left alone, so that noise is not amplified.
#pragma parameter threshold 0.01

float4 process_pixel(FRAME, int2 position) {
  const float4 color = READ_PIXEL(position);
  // The blur has the weights 1 2 1 on each axis.
  float4 sum = 0;
#pragma unroll
  for (int i = 0; i < 9; ++i) {
    const int2 offset = (int2)(i % 3 - 1, i / 3 - 1);
    sum += READ_PIXEL(position + offset) * (float)((offset.x ? 1 : 2) * (offset.y ? 1 : 2));
  }
  const float4 detail = color - sum / 16;
  // Subtracting the threshold, instead of testing it, keeps gradients free of steps.
  const float4 excess = detail - clamp(detail, -PARAMETER(threshold), PARAMETER(threshold));
  return (float4)(color.xyz + excess.xyz * PARAMETER(amount), color.w);
}
