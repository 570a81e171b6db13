// A color transform. Values run from 0 to 1.
#pragma once

#include <gst/gst.h>

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "gst/color/affine.hpp"
#include "gst/support/result.hpp"

namespace gstcl {

inline constexpr int kMaxCurveSize = 65536;
inline constexpr int kMaxCubeSize = 256;

// The stages that are present apply in this order.
struct Lut {
  using Entry = std::array<float, 4>;

  // RGBA entries, evenly spaced from `min` to `max` along each channel.
  struct Table {
    int size = 0;
    std::array<float, 3> min{0, 0, 0};
    std::array<float, 3> max{1, 1, 1};
    std::vector<Entry> entries;

    bool operator==(const Table&) const = default;
  };

  // One curve for each channel.
  Table curves;
  bool changes_alpha = false;
  // `size` cubed entries; red varies fastest and blue slowest.
  Table cube;
  std::optional<Affine> matrix;

  bool mixes_channels() const { return cube.size > 0 || matrix; }
  bool is_identity() const { return curves.size == 0 && !mixes_channels(); }
  bool operator==(const Lut&) const = default;
};

enum class LutPreset : int { kIdentity, kInvert, kGrayscale, kSepia };

Lut lut_from_preset(LutPreset preset);

// 256 levels for all colors, or 256 groups of R, G, B or R, G, B, A.
Result<Lut> lut_from_table(std::span<const int> levels);

// The default code is that of a malformed file.
Error lut_error(std::string message, GstResourceError code = GST_RESOURCE_ERROR_READ);

}  // namespace gstcl
