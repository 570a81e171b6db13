#include "tests/reference/scale_space.hpp"

#include <algorithm>
#include <cmath>

#include "tests/reference/spatial.hpp"

namespace gstcl::test {
namespace {

struct Level {
  Level(Size size, const std::function<double(int, int)>& value) : size(size) {
    for (int i = 0; i < size.width * size.height; ++i)
      samples.push_back(value(i % size.width, i / size.width));
  }
  double at(int x, int y, bool replicate = true) const {
    return samples[inside(y, size.height, replicate) * size.width +
                   inside(x, size.width, replicate)];
  }

  Size size;
  std::vector<double> samples;
};

// The codes of black and of white.
std::pair<double, double> get_luma_range(const Picture& picture) {
  const double level = (picture.max() + 1) / 256.0;
  if (picture.info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235)
    return {16 * level, 235 * level};
  return {0, picture.max()};
}

Level extract_luma(const Picture& input) {
  const auto range = get_luma_range(input);
  return {input.size(), [&](int x, int y) {
            const auto code = [&](int c) {
              return input.components[input.is_rgb() ? c : 0].at(x, y);
            };
            return (0.2126 * code(0) + 0.7152 * code(1) + 0.0722 * code(2) - range.first) /
                   (range.second - range.first);
          }};
}

Level upsample_level(const Level& level) {
  return {{2 * level.size.width, 2 * level.size.height}, [&](int x, int y) {
            const auto row = [&](int at) {
              return 0.75 * level.at(x / 2, at) + 0.25 * level.at(x / 2 + (x % 2 ? 1 : -1), at);
            };
            return 0.75 * row(y / 2) + 0.25 * row(y / 2 + (y % 2 ? 1 : -1));
          }};
}

Level blur_level(Level level, double from, double to) {
  const std::vector weights = gaussian_weights(std::sqrt(to * to - from * from));
  for (const int is_vertical : {0, 1}) {
    level = Level(level.size, [&](int x, int y) {
      double sum = 0;
      int offset = -static_cast<int>(weights.size() / 2);
      for (const double weight : weights) {
        sum += weight * level.at(x + offset * (1 - is_vertical), y + offset * is_vertical, false);
        ++offset;
      }
      return sum;
    });
  }
  return level;
}

double get_level_sigma(int level) { return 1.6 * std::pow(2, level / 3.0); }

Level compute_gaussian_level(const Picture& input, bool is_doubled, int octave, int level) {
  if (level > 0) {
    return blur_level(compute_gaussian_level(input, is_doubled, octave, level - 1),
                      get_level_sigma(level - 1), get_level_sigma(level));
  }
  if (octave == 0) {
    return is_doubled ? blur_level(upsample_level(extract_luma(input)), 1, get_level_sigma(0))
                      : blur_level(extract_luma(input), 0.5, get_level_sigma(0));
  }
  const Level previous_octave = compute_gaussian_level(input, is_doubled, octave - 1, 3);
  return {{previous_octave.size.width / 2, previous_octave.size.height / 2},
          [&](int x, int y) { return previous_octave.at(2 * x, 2 * y); }};
}

}  // namespace

Expected level_view(const Picture& input, const LevelView& selection) {
  const Level current =
      compute_gaussian_level(input, selection.doubled, selection.octave, selection.level);
  const Level next =
      compute_gaussian_level(input, selection.doubled, selection.octave, selection.level + 1);
  const Level view_level(current.size, [&](int x, int y) {
    if (selection.view == "gaussian") return current.at(x, y);
    if (selection.view == "dog") return 0.5 + 4 * (next.at(x, y) - current.at(x, y));
    return 2 * std::hypot(current.at(x + 1, y) - current.at(x - 1, y),
                          current.at(x, y + 1) - current.at(x, y - 1));
  });
  const auto sample = [=, range = get_luma_range(input)](int c, int x, int y) -> double {
    if (c == 3) return input.max();
    if (c > 0 && input.is_yuv()) return (input.max() + 1) / 2.0;
    const double intensity = view_level.at(x * view_level.size.width / input.info.width,
                                           y * view_level.size.height / input.info.height);
    return range.first + (range.second - range.first) * std::clamp(intensity, 0.0, 1.0);
  };
  return {input.format(), input.size(), sample};
}

}  // namespace gstcl::test
