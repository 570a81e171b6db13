#include "tests/reference/light.hpp"

#include <algorithm>
#include <cmath>

namespace gstcl::test {
namespace {

using Rgb = std::array<double, 3>;
using Matrix = std::array<Rgb, 3>;

constexpr auto kPq = GST_VIDEO_TRANSFER_SMPTE2084;
constexpr auto kHlg = GST_VIDEO_TRANSFER_ARIB_STD_B67;
constexpr auto kLinear = GST_VIDEO_TRANSFER_GAMMA10;

constexpr double kM1 = 0.1593017578125;
constexpr double kM2 = 78.84375;
constexpr double kC1 = 0.8359375;
constexpr double kC2 = 18.8515625;
constexpr double kC3 = 18.6875;
constexpr double kHlgA = 0.17883277;
constexpr double kHlgB = 0.28466892;
constexpr double kHlgC = 0.55991073;

// BT.2087 and BT.2407 give four digits of these.
constexpr Matrix kTo2020{{{0.62740390, 0.32928304, 0.04331307},
                          {0.06909729, 0.91954040, 0.01136232},
                          {0.01639144, 0.08801331, 0.89559525}}};
constexpr Matrix kTo709{{{1.66049100, -0.58764114, -0.07284986},
                         {-0.12455047, 1.13289990, -0.00834942},
                         {-0.01815076, -0.10057890, 1.11872966}}};

bool is_wide(const GstVideoColorimetry& colorimetry) {
  return colorimetry.primaries == GST_VIDEO_COLOR_PRIMARIES_BT2020;
}

double get_dot_product(Rgb a, Rgb b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

double get_luminance(Rgb light, const GstVideoColorimetry& colorimetry) {
  return get_dot_product(light, is_wide(colorimetry) ? Rgb{0.26270021, 0.67799807, 0.05930172}
                                                     : Rgb{0.21263901, 0.71516868, 0.07219232});
}

double get_peak(const GstVideoColorimetry& colorimetry) {
  return colorimetry.transfer == kPq ? 10'000 : colorimetry.transfer == kHlg ? 1000 : 203;
}

double decode_pq(double code) {
  const double root = std::pow(code, 1 / kM2);
  return 10'000 * std::pow(std::max(root - kC1, 0.0) / (kC2 - kC3 * root), 1 / kM1);
}

Rgb decode_light(Rgb color, const GstVideoColorimetry& colorimetry) {
  for (double& v : color) {
    if (colorimetry.transfer == kPq) {
      v = decode_pq(v) / 10'000;
    } else if (colorimetry.transfer == kHlg) {
      v = v <= 0.5 ? v * v / 3 : (std::exp((v - kHlgC) / kHlgA) + kHlgB) / 12;
    } else if (colorimetry.transfer != kLinear) {
      v = std::pow(v, 2.4);
    }
  }
  const double gain =
      colorimetry.transfer == kHlg ? std::pow(get_luminance(color, colorimetry), 0.2) : 1;
  for (double& v : color) v *= gain * get_peak(colorimetry);
  return color;
}

Rgb encode_light(Rgb light, const GstVideoColorimetry& colorimetry) {
  const double luminance = std::max(get_luminance(light, colorimetry) / 1000, 1e-30);
  for (double& v : light) {
    v = std::max(v, 0.0);
    if (colorimetry.transfer == kPq) {
      v = encode_pq(v);
    } else if (colorimetry.transfer == kHlg) {
      v *= std::pow(luminance, -0.2 / 1.2) / 1000;
      v = v <= 1.0 / 12 ? std::sqrt(3 * v) : kHlgA * std::log(12 * v - kHlgB) + kHlgC;
    } else {
      v = std::pow(v / 203, colorimetry.transfer == kLinear ? 1 : 1 / 2.4);
    }
  }
  return light;
}

double map_tone(double light, double target_peak, const ToneSettings& tone) {
  const double peak = std::max(tone.source_peak, target_peak * 1.001);
  if (tone.method == "clip") return std::min(light, target_peak);
  if (tone.method == "hable") {
    const auto apply_curve = [](double x) {
      return (x * (0.15 * x + 0.05) + 0.004) / (x * (0.15 * x + 0.5) + 0.06) - 0.02 / 0.3;
    };
    return target_peak * apply_curve(std::min(light, peak) / target_peak) /
           apply_curve(peak / target_peak);
  }
  const double code = std::min(encode_pq(light) / encode_pq(peak), 1.0);
  const double max_code = encode_pq(target_peak) / encode_pq(peak);
  const double knee = 1.5 * max_code - 0.5;
  if (code < knee) return light;
  const double t = (code - knee) / (1 - knee);
  return decode_pq(encode_pq(peak) * ((2 * t * t * t - 3 * t * t + 1) * knee +
                                      (t * t * t - 2 * t * t + t) * (1 - knee) +
                                      (-2 * t * t * t + 3 * t * t) * max_code));
}

Rgb change_primaries(Rgb light, const GstVideoColorimetry& to) {
  const Matrix& matrix = is_wide(to) ? kTo2020 : kTo709;
  light = {get_dot_product(matrix[0], light), get_dot_product(matrix[1], light),
           get_dot_product(matrix[2], light)};
  const double luminance = std::clamp(get_luminance(light, to), 0.0, get_peak(to));
  double saturation = 1;
  for (const double v : light) {
    const double limit = std::clamp(v, 0.0, get_peak(to));
    if (v != limit) saturation = std::min(saturation, (limit - luminance) / (v - luminance));
  }
  for (double& v : light) v = std::lerp(luminance, v, saturation);
  return light;
}

}  // namespace

double encode_pq(double light) {
  const double root = std::pow(light / 10'000, kM1);
  return std::pow((kC1 + kC2 * root) / (1 + kC3 * root), kM2);
}

Transform make_light_transform(const GstVideoColorimetry& from, const GstVideoColorimetry& to,
                               const ToneSettings& tone) {
  return [=](Rgba color) {
    Rgb light = decode_light({color[0], color[1], color[2]}, from);
    const double largest = std::ranges::max(light);
    if (get_peak(from) > get_peak(to) && largest > 0) {
      for (double& v : light) v *= map_tone(largest, get_peak(to), tone) / largest;
    }
    if (is_wide(from) != is_wide(to)) light = change_primaries(light, to);
    const auto [r, g, b] = encode_light(light, to);
    return Rgba{r, g, b, color[3]};
  };
}

Expected convert_light(const Picture& input, const GstVideoInfo& to, const ToneSettings& tone) {
  return graded(input, to, make_light_transform(input.info.colorimetry, to.colorimetry, tone));
}

}  // namespace gstcl::test
