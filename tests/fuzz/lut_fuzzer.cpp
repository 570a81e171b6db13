// A libFuzzer target for one LUT reader, which READER names.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "gst/lut/lut_file.hpp"

namespace gstcl {
namespace {

[[maybe_unused]] Result<Lut> read_any_png(FILE* file) { return read_png(file, LutLayout::kAuto); }

// The invariants that keep kernel reads within a table.
bool is_valid(const Lut::Table& table, int dimensions, int max_size) {
  if (table.size == 0) return table.entries.empty();
  const auto is_finite = [](const Lut::Entry& entry) {
    return std::isfinite(entry[0] + entry[1] + entry[2]);
  };
  bool valid = table.size >= 2 && table.size <= max_size &&
               table.entries.size() == static_cast<size_t>(std::pow(table.size, dimensions)) &&
               std::ranges::all_of(table.entries, is_finite);
  for (size_t c = 0; c < 3; ++c) valid = valid && table.min.at(c) < table.max.at(c);
  return valid;
}

bool is_valid(const Result<Lut>& lut) {
  if (!lut) return g_utf8_validate(lut.error().message.c_str(), -1, nullptr);
  return is_valid(lut->curves, 1, kMaxCurveSize) && is_valid(lut->cube, 3, kMaxCubeSize);
}

}  // namespace
}  // namespace gstcl

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FILE* file = fmemopen(const_cast<uint8_t*>(data), size, "rb");
  if (!file) return 0;
  if (!gstcl::is_valid(gstcl::READER(file))) std::abort();
  std::fclose(file);
  return 0;
}
