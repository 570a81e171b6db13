// Removes lens distortion, with the coefficients of OpenCV's camera calibration. What the camera
// did not see is black.

// The camera matrix, in pixels. Where fx or fy is 0, it is the frame's width. Where cx or cy is
// 0, it is the frame's center.
#pragma parameter fx 0
#pragma parameter fy 0
#pragma parameter cx 0
#pragma parameter cy 0
// 0 selects the pinhole model of cv::undistort. 1 selects that of cv::fisheye, which uses k1 to k4.
#pragma parameter fisheye 0
#pragma parameter k1 0
#pragma parameter k2 0
#pragma parameter p1 0
#pragma parameter p2 0
#pragma parameter k3 0
#pragma parameter k4 0
#pragma parameter k5 0
#pragma parameter k6 0
// Multiplies the focal length of the output. Below 1 shows more of the picture.
#pragma parameter zoom 1

// This file avoids vector arithmetic, so that a CPU computes eight pixels at once.

float evaluate_cubic(float x, float a, float b, float c) { return 1 + x * (a + x * (b + x * c)); }

// atan(radius) / radius. Halving the angle twice makes its series converge quickly.
float get_angle_per_radius(float squared_radius) {
  const float first = 1 / (1 + native_sqrt(1 + squared_radius));
  const float factor = first / (1 + native_sqrt(1 + squared_radius * first * first));
  const float t2 = squared_radius * factor * factor;
  return 4 * factor *
         (1 -
          t2 / 3 *
              evaluate_cubic(t2, -3 / 5.0f, 3 / 7.0f, t2 * (3 / 11.0f - t2 * 3 / 13) - 3 / 9.0f));
}

// The weight of the frame in an interpolation with black pixels around it.
float get_coverage(float coordinate, int size) {
  const float distance = coordinate + 1 < size - coordinate ? coordinate + 1 : size - coordinate;
  return distance >= 1 ? 1 : distance > 0 ? distance : 0;
}

float4 process_pixel(FRAME, int2 position) {
  const float fx = PARAMETER(fx) != 0 ? PARAMETER(fx) : FRAME_SIZE.x;
  const float fy = PARAMETER(fy) != 0 ? PARAMETER(fy) : FRAME_SIZE.x;
  const float cx = PARAMETER(cx) != 0 ? PARAMETER(cx) : (FRAME_SIZE.x - 1) / 2.0f;
  const float cy = PARAMETER(cy) != 0 ? PARAMETER(cy) : (FRAME_SIZE.y - 1) / 2.0f;
  const float k1 = PARAMETER(k1), k2 = PARAMETER(k2), k3 = PARAMETER(k3), k4 = PARAMETER(k4);
  const bool is_fisheye = PARAMETER(fisheye) != 0;
  const float p1 = is_fisheye ? 0 : PARAMETER(p1);
  const float p2 = is_fisheye ? 0 : PARAMETER(p2);

  const float x = (position.x - cx) * (1 / (fx * PARAMETER(zoom)));
  const float y = (position.y - cy) * (1 / (fy * PARAMETER(zoom)));
  const float r2 = x * x + y * y;
  float scale =
      evaluate_cubic(r2, k1, k2, k3) / evaluate_cubic(r2, k4, PARAMETER(k5), PARAMETER(k6));
  if (is_fisheye) {
    scale = get_angle_per_radius(r2);
    const float a2 = r2 * scale * scale;
    scale *= evaluate_cubic(a2, k1, k2, k3 + a2 * k4);
  }
  scale += 2 * (p2 * x + p1 * y);
  const float u = (x * scale + p2 * r2) * fx + cx;
  const float v = (y * scale + p1 * r2) * fy + cy;

  const float4 color = SAMPLE_PIXEL((float2)(u, v));
  const float coverage = get_coverage(u, FRAME_SIZE.x) * get_coverage(v, FRAME_SIZE.y);
  return (float4)(color.x * coverage, color.y * coverage, color.z * coverage, color.w);
}
