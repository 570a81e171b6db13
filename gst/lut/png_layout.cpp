#include "gst/lut/png_layout.hpp"

#include <cmath>

namespace gstcl {
namespace {

using enum LutLayout;
using Rgb = std::array<double, 3>;
using CubeIndex = std::array<size_t, 3>;

enum Channel : size_t { kRed, kGreen, kBlue };

constexpr float kMaxCode = 65535;

bool has_green_tiles(LutLayout layout) {
  return layout == kGreenTiles || layout == kGreenTilesBlueUp;
}
bool has_upward_axis(LutLayout layout) {
  return layout == kTiledGreenUp || layout == kGreenTilesBlueUp;
}

// An image, addressed as a cube.
struct CubeView {
  const LutImage& image;
  LutLayout layout;
  // Whether the first row of tiles is at the bottom, as in a grid that was flipped as a whole.
  bool is_bottom_up = false;

  const LutImage::Pixel& at(CubeIndex index) const {
    const size_t size = image.cube_size;
    auto [x, y, tile] = index;
    if (layout == kHald) return image.pixels[(tile * size + y) * size + x];
    if (has_green_tiles(layout)) std::swap(y, tile);
    if (has_upward_axis(layout)) y = size - 1 - y;
    const size_t column_count = image.width / size;
    size_t tile_row = tile / column_count;
    if (is_bottom_up) tile_row = image.height / size - 1 - tile_row;
    return image.pixels[(tile_row * size + y) * image.width + tile % column_count * size + x];
  }
};

// The sum of absolute differences between neighbors along green and blue. Red runs along the rows
// in every layout.
double compute_total_variation(const CubeView& cube) {
  const size_t size = cube.image.cube_size;
  double sum = 0;
  for (size_t blue = 1; blue < size; ++blue) {
    for (size_t green = 1; green < size; ++green) {
      for (size_t red = 0; red < size; ++red) {
        const auto& pixel = cube.at({red, green, blue});
        const auto& green_neighbor = cube.at({red, green - 1, blue});
        const auto& blue_neighbor = cube.at({red, green, blue - 1});
        for (size_t c = 0; c < 3; ++c) {
          sum += std::abs(pixel.at(c) - green_neighbor.at(c)) +
                 std::abs(pixel.at(c) - blue_neighbor.at(c));
        }
      }
    }
  }
  return sum;
}

// The mean change of the output from the first plane along `axis` to the last.
Rgb compute_gradient(const CubeView& cube, Channel axis) {
  const size_t size = cube.image.cube_size;
  const double scale = 1.0 / kMaxCode / static_cast<double>(size * size);
  Rgb gradient{};
  for (size_t i = 0; i < size * size; ++i) {
    CubeIndex first{};
    first.at((axis + 1) % 3) = i % size;
    first.at((axis + 2) % 3) = i / size;
    CubeIndex last = first;
    last.at(axis) = size - 1;
    for (size_t c = 0; c < 3; ++c) {
      gradient.at(c) += (cube.at(last).at(c) - cube.at(first).at(c)) * scale;
    }
  }
  return gradient;
}

// Whether a grid is continuous from one row of tiles to the next when read from the bottom.
bool has_bottom_up_tiles(const LutImage& image) {
  if (image.height == image.cube_size) return false;
  const CubeView top_down{image, kTiled};
  if (image.width > image.cube_size) {
    return compute_total_variation({image, kTiled, true}) < compute_total_variation(top_down);
  }
  // A single column is continuous in both directions.
  const Rgb gradient = compute_gradient(top_down, kBlue);
  return gradient[kGreen] + gradient[kBlue] < 0;
}

// Returns kTiled unless the image clearly has other axes. A LUT that inverts colors or rotates hue
// does not increase red with red, and so gives no evidence.
LutLayout detect_tile_axes(const CubeView& cube) {
  constexpr double kMinGradient = 0.1;
  constexpr double kMinRatio = 2;
  if (compute_gradient(cube, kRed)[kRed] < kMinGradient) return kTiled;
  const Rgb vertical = compute_gradient(cube, kGreen);
  const Rgb across_tiles = compute_gradient(cube, kBlue);
  if (across_tiles[kGreen] > kMinGradient + kMinRatio * std::abs(across_tiles[kBlue]) &&
      std::abs(vertical[kBlue]) > kMinGradient + kMinRatio * std::abs(vertical[kGreen])) {
    return vertical[kBlue] < 0 ? kGreenTilesBlueUp : kGreenTiles;
  }
  return vertical[kGreen] < -kMinGradient && across_tiles[kBlue] > 0 ? kTiledGreenUp : kTiled;
}

Result<LutLayout> detect_layout(const CubeView& tiles) {
  if (tiles.image.width == tiles.image.height) {
    constexpr double kMinRatio = 1.5;
    const double hald_variation = compute_total_variation({tiles.image, kHald});
    const double tile_variation = compute_total_variation(tiles);
    if (hald_variation * kMinRatio <= tile_variation) return kHald;
    if (tile_variation * kMinRatio > hald_variation) {
      return lut_error(
          " The image could be a Hald image or a grid of tiles. Set 'layout' to hald or tiled.");
    }
  }
  return detect_tile_axes(tiles);
}

Result<CubeView> select_view(const LutImage& image, LutLayout layout) {
  if (layout == kHald) {
    if (image.width == image.height) return CubeView{image, kHald};
    return lut_error(" A Hald image must be square. Check 'layout'.");
  }
  if (image.width % image.cube_size != 0 || image.height % image.cube_size != 0) {
    return lut_error(format_string(" The image is not a grid of %zu tiles.", image.cube_size));
  }
  const bool is_bottom_up = has_bottom_up_tiles(image);
  if (layout == kAuto) layout = TRY(detect_layout({image, kTiled, is_bottom_up}));
  return CubeView{image, layout, is_bottom_up && has_upward_axis(layout)};
}

}  // namespace

Result<Lut::Table> extract_cube(const LutImage& image, LutLayout layout) {
  const CubeView view = TRY(select_view(image, layout));
  const size_t size = image.cube_size;
  Lut::Table cube{static_cast<int>(size)};
  cube.entries.reserve(image.pixels.size());
  for (size_t i = 0; i < image.pixels.size(); ++i) {
    const auto& pixel = view.at({i % size, i / size % size, i / size / size});
    cube.entries.push_back({pixel[0] / kMaxCode, pixel[1] / kMaxCode, pixel[2] / kMaxCode});
  }
  return cube;
}

}  // namespace gstcl
