// Adjusts brightness, contrast, saturation and gamma, in that order.

// Is added to each channel, from -1 to 1.
#pragma parameter brightness 0
// Scales the distance from mid-gray.
#pragma parameter contrast 1
// Scales the distance from the gray of the same luma. 0 is black and white.
#pragma parameter saturation 1
// Above 1 brightens the midtones.
#pragma parameter gamma 1

float4 process_pixel(FRAME, int2 position) {
  const float4 color = READ_PIXEL(position);
  float3 rgb = (color.xyz + PARAMETER(brightness) - 0.5f) * PARAMETER(contrast) + 0.5f;
  const float luma = 0.2126f * rgb.x + 0.7152f * rgb.y + 0.0722f * rgb.z;
  rgb = luma + (rgb - luma) * PARAMETER(saturation);
  if (PARAMETER(gamma) != 1) rgb = native_powr(fmax(rgb, 1e-20f), (float3)(1 / PARAMETER(gamma)));
  return (float4)(rgb, color.w);
}
