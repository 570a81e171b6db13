#include "gst/lut/lut.hpp"

namespace gstcl {

Error lut_error(std::string message, GstResourceError code) {
  return {GST_RESOURCE_ERROR, code, std::move(message)};
}

Lut lut_from_preset(LutPreset preset) {
  Lut lut;
  switch (preset) {
    case LutPreset::kIdentity:
      break;
    case LutPreset::kInvert:
      lut.matrix = {{{-1, 0, 0, 1}, {0, -1, 0, 1}, {0, 0, -1, 1}}};
      break;
    case LutPreset::kGrayscale:
      lut.matrix = {kBt709Luma, kBt709Luma, kBt709Luma};
      break;
    case LutPreset::kSepia:
      // The same as CSS's sepia(1).
      lut.matrix = {
          {{0.393F, 0.769F, 0.189F, 0}, {0.349F, 0.686F, 0.168F, 0}, {0.272F, 0.534F, 0.131F, 0}}};
      break;
  }
  return lut;
}

Result<Lut> lut_from_table(std::span<const int> levels) {
  constexpr size_t kEntryCount = 256;
  const size_t channels = levels.size() / kEntryCount;
  if (levels.size() % kEntryCount != 0 || (channels != 1 && channels != 3 && channels != 4)) {
    return lut_error(
        format_string(
            "'table' has %zu values. Give 256, or 768 as R,G,B groups, or 1024 as R,G,B,A groups.",
            levels.size()),
        GST_RESOURCE_ERROR_SETTINGS);
  }
  Lut lut;
  lut.curves.size = kEntryCount;
  lut.curves.entries.resize(kEntryCount);
  lut.changes_alpha = channels == 4;
  bool changes_anything = false;
  for (size_t i = 0; i < levels.size(); ++i) {
    if (levels[i] < 0 || levels[i] > 255) {
      return lut_error(
          format_string("Value %zu of 'table' is %d. Give levels from 0 to 255.", i, levels[i]),
          GST_RESOURCE_ERROR_SETTINGS);
    }
    changes_anything |= static_cast<size_t>(levels[i]) != i / channels;
    const float value = static_cast<float>(levels[i]) / 255;
    if (channels == 1) lut.curves.entries[i].fill(value);
    lut.curves.entries[i / channels].at(i % channels) = value;
  }
  return changes_anything ? lut : Lut();
}

}  // namespace gstcl
