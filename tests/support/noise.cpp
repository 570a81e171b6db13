#include "tests/support/noise.hpp"

#include <algorithm>
#include <cmath>

namespace gstcl::test {
namespace {

// Noise of variance 1, blurred on both axes by the weights `side_weight`, 1, `side_weight`.
std::vector<double> make_blurred_noise(Size size, double side_weight, Random& random) {
  const size_t stride = size.width;
  std::vector<double> samples(stride * (size.height + 2) + 2);
  for (double& sample : samples) sample = random.gaussian();
  const double gain = 1 / std::sqrt(1 + 2 * side_weight * side_weight);
  for (const size_t step : {size_t{1}, stride}) {
    for (size_t i = 0; i + 2 * step < samples.size(); ++i)
      samples[i] = gain * (samples[i + step] + side_weight * (samples[i] + samples[i + 2 * step]));
  }
  return samples;
}

}  // namespace

Picture add_white_noise(const Picture& clean, double sigma, Random& random) {
  return Picture(clean).fill([&](int c, int x, int y) {
    return clean.components[c].at(x, y) +
           (c < 3 ? random.gaussian() * sigma * (clean.max() + 1) / 256 : 0);
  });
}

Picture add_camera_noise(const Picture& clean, double sigma, Random& random) {
  std::vector<std::vector<double>> fields;
  fields.reserve(clean.components.size());
  for (const Component& component : clean.components)
    fields.push_back(make_blurred_noise(component.size, fields.empty() ? 0.2 : 0.8, random));
  return Picture(clean).fill([&](int c, int x, int y) {
    const Component& component = clean.components[c];
    const double luma =
        clean.components[0].at(x << clean.info.finfo->w_sub[c], y << clean.info.finfo->h_sub[c]);
    const double deviation = sigma * std::sqrt(0.3 + 1.4 * luma / clean.max()) * (c == 0 ? 1 : 0.6);
    return component.at(x, y) + fields[c][size_t{1} * y * component.size.width + x] * deviation *
                                    (clean.max() + 1) / 256;
  });
}

}  // namespace gstcl::test
