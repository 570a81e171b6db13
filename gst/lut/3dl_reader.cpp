// Autodesk's .3dl files, read as OpenColorIO does, except that a declared bit depth applies.
#include <algorithm>
#include <cmath>

#include "gst/lut/identity.hpp"
#include "gst/lut/line_reader.hpp"
#include "gst/lut/lut_file.hpp"

namespace gstcl {
namespace {

constexpr int kMaxCode = 131071;

// Files seldom state their depth. Values may overshoot it, by up to twice.
Result<float> infer_scale(const LineReader& lines, float max_value) {
  if (max_value < 128) {
    return lines.error(format_string("The largest value, %d, is too low to infer the bit depth",
                                     static_cast<int>(max_value)));
  }
  for (const float scale : {255.0F, 1023.0F, 4095.0F}) {
    if (max_value <= 2 * scale + 1) return scale;
  }
  return 65535.0F;
}

// "Mesh 4 12" declares 12-bit output. Returns the maximum code, or 0 for any other line.
float read_declared_scale(const LineReader& lines) {
  if (lines.keyword() != "MESH" || lines.words().size() != 3) return 0;
  return static_cast<float>((1 << lines.integer(2, 8, 16).value_or(0)) - 1);
}

// The mesh line lists the input codes of the cube's planes. An uneven one acts as a shaper.
Result<Lut::Table> read_mesh(const LineReader& lines) {
  Lut::Table curves;
  if (lines.words().size() > kMaxCurveSize)
    return lines.error("The mesh line has more than 65536 numbers");
  curves.size = static_cast<int>(lines.words().size());
  std::vector<float> codes(lines.words().size());
  for (size_t i = 0; i < codes.size(); ++i) {
    codes[i] = static_cast<float>(TRY(lines.integer(i, 0, kMaxCode)));
  }
  const float scale = TRY(infer_scale(lines, *std::ranges::max_element(codes)));
  bool is_even = true;
  for (int i = 0; i < curves.size; ++i) {
    is_even = is_even && std::abs(codes[i] - scale * i / (curves.size - 1)) < 2;
    curves.entries.push_back({codes[i] / scale, codes[i] / scale, codes[i] / scale});
  }
  return is_even ? Lut::Table() : curves;
}

// Whether the codes are the identity as Autodesk writes it: 0, 64, ..., 960, 1023. Those are up to
// one code from even steps. `cube` is in the file's order.
bool is_power_of_two_identity(const Lut::Table& cube, float scale) {
  const size_t size = cube.size;
  const float step = (scale + 1) / static_cast<float>(size - 1);
  const auto get_code = [&](size_t index) {
    return std::min(scale, step * static_cast<float>(index % size));
  };
  for (size_t i = 0; i < cube.entries.size(); ++i) {
    const Lut::Entry expected{get_code(i / size / size), get_code(i / size), get_code(i)};
    if (cube.entries[i] != expected) return false;
  }
  return true;
}

// In the file, blue varies fastest.
void reorder_and_scale(Lut::Table& cube, float scale) {
  const size_t size = cube.size;
  for (size_t i = 0; i < cube.entries.size(); ++i) {
    const size_t transposed = (i % size * size + i / size % size) * size + i / size / size;
    if (i < transposed) std::swap(cube.entries[i], cube.entries[transposed]);
    for (float& value : cube.entries[i]) value /= scale;
  }
}

}  // namespace

Result<Lut> read_3dl(FILE* file) {
  constexpr size_t kMaxRowCount = size_t{kMaxCubeSize} * kMaxCubeSize * kMaxCubeSize;
  LineReader lines(file);
  Lut lut;
  std::vector<Lut::Entry>& rows = lut.cube.entries;
  size_t mesh_size = 0;
  float max_value = 0;
  float declared_scale = 0;
  while (TRY(lines.next())) {
    // 3DMESH, LUT8 and gamma do not affect the table.
    if (!lines.keyword().empty()) {
      if (declared_scale == 0) declared_scale = read_declared_scale(lines);
      continue;
    }
    if (lines.words().size() > 3 && rows.empty() && mesh_size == 0) {
      mesh_size = lines.words().size();
      lut.curves = TRY(read_mesh(lines));
      continue;
    }
    TRY(lines.expect_numbers(0, 3));
    if (rows.size() == kMaxRowCount)
      return lines.error("The cube is larger than the maximum size of 256");
    Lut::Entry& row = rows.emplace_back();
    for (size_t c = 0; c < 3; ++c) {
      row.at(c) = static_cast<float>(TRY(lines.integer(c, -kMaxCode, kMaxCode)));
      max_value = std::max(max_value, row.at(c));
    }
  }
  const auto size = static_cast<size_t>(std::lround(std::cbrt(rows.size())));
  // Reject a file that is truncated to exactly a smaller cube. The mesh size can differ from the
  // cube size only if the mesh is a shaper.
  const bool is_truncated = size < mesh_size && mesh_size <= kMaxCubeSize && lut.curves.size == 0;
  if (size < 2 || size * size * size != rows.size() || is_truncated) {
    return lines.error(
        format_string("The file ends after %zu rows, which is not a complete cube%s", rows.size(),
                      mesh_size ? format_string(" of size %zu", mesh_size).c_str() : ""));
  }
  lut.cube.size = static_cast<int>(size);
  // Values may overshoot the maximum code, but twice that means a wrong declaration.
  const bool fits_declared_scale = declared_scale > 0 && max_value <= 1.5F * declared_scale;
  const float scale = fits_declared_scale ? declared_scale : TRY(infer_scale(lines, max_value));
  if (lut.curves.size == 0 && is_power_of_two_identity(lut.cube, scale)) return Lut();
  reorder_and_scale(lut.cube, scale);
  return simplify_identity(std::move(lut), 0.5 / scale);
}

}  // namespace gstcl
