// Makes the pixels of one color transparent. The output format must have alpha.

// The color to remove, from 0 to 1. The default is the green of a typical screen.
#pragma parameter red 0
#pragma parameter green 0.69
#pragma parameter blue 0.25
// A pixel whose chroma is within this distance of the key's is transparent.
#pragma parameter tolerance 0.15
// Over this further distance, it becomes opaque.
#pragma parameter softness 0.08
// How much of the key's hue is removed from the remaining pixels, from 0 to 1.
#pragma parameter despill 0.5

// BT.709's Cb and Cr.
float2 get_chroma(float3 rgb) {
  const float luma = 0.2126f * rgb.x + 0.7152f * rgb.y + 0.0722f * rgb.z;
  return (rgb.zx - luma) * (float2)(1 / 1.8556f, 1 / 1.5748f);
}

float4 process_pixel(FRAME, int2 position) {
  const float4 color = READ_PIXEL(position);
  const float3 key = (float3)(PARAMETER(red), PARAMETER(green), PARAMETER(blue));
  const float2 key_chroma = get_chroma(key);
  const float2 chroma = get_chroma(color.xyz);
  const float excess = fast_distance(chroma, key_chroma) - PARAMETER(tolerance);
  const float opacity = clamp(excess / fmax(PARAMETER(softness), 1e-6f), 0.0f, 1.0f);
  // The key minus its luma has the key's chroma and no brightness.
  const float3 hue = key - dot(key, (float3)(0.2126f, 0.7152f, 0.0722f));
  const float spill =
      fmax(dot(chroma, key_chroma), 0.0f) / fmax(dot(key_chroma, key_chroma), 1e-6f);
  return (float4)(color.xyz - hue * spill * PARAMETER(despill), color.w * opacity);
}
