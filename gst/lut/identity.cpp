#include "gst/lut/identity.hpp"

#include <cmath>

namespace gstcl {
namespace {

// The input values at the first and the last entry along one channel.
struct Domain {
  double min;
  double max;

  double get_value(size_t index, size_t size) const {
    return std::lerp(min, max, static_cast<double>(index) / static_cast<double>(size - 1));
  }
  bool contains_unit_range(double tolerance) const {
    return min <= tolerance && max >= 1 - tolerance;
  }
};

// The domain of the last table in terms of the LUT's input. Empty if a shaper is not linear.
std::optional<Domain> get_input_domain(const Lut& lut, size_t channel, double tolerance) {
  const Domain curves{lut.curves.min.at(channel), lut.curves.max.at(channel)};
  const Domain cube{lut.cube.min.at(channel), lut.cube.max.at(channel)};
  if (lut.cube.size == 0) return curves;
  if (lut.curves.size == 0) return cube;
  const auto& entries = lut.curves.entries;
  const Domain shaped{entries.front().at(channel), entries.back().at(channel)};
  if (!curves.contains_unit_range(tolerance) || shaped.max <= shaped.min) return {};
  const auto to_input = [&](double value) {
    return std::lerp(curves.min, curves.max, (value - shaped.min) / (shaped.max - shaped.min));
  };
  for (size_t i = 0; i < entries.size(); ++i) {
    const double error = to_input(entries[i].at(channel)) - curves.get_value(i, entries.size());
    if (std::abs(error) > tolerance) return {};
  }
  return Domain{to_input(cube.min), to_input(cube.max)};
}

double apply_matrix(const Lut& lut, const Lut::Entry& entry, size_t channel) {
  if (!lut.matrix) return entry.at(channel);
  const auto& row = lut.matrix->at(channel);
  return row[0] * entry[0] + row[1] * entry[1] + row[2] * entry[2] + row[3];
}

bool is_identity_within(const Lut& lut, double tolerance) {
  const Lut::Table& table = lut.cube.size > 0 ? lut.cube : lut.curves;
  const size_t size = table.size;
  size_t stride = 1;
  for (size_t channel = 0; channel < 3; ++channel) {
    const auto domain = get_input_domain(lut, channel, tolerance);
    if (!domain || !domain->contains_unit_range(tolerance)) return false;
    for (size_t i = 0; i < table.entries.size(); ++i) {
      const double output = apply_matrix(lut, table.entries[i], channel);
      if (!(std::abs(output - domain->get_value(i / stride % size, size)) <= tolerance))
        return false;
    }
    if (lut.cube.size > 0) stride *= size;
  }
  return true;
}

}  // namespace

Lut simplify_identity(Lut lut, double tolerance) {
  // An error of exactly half a code must pass, despite the rounding of entries to float.
  constexpr double kFloatError = 2e-7;
  if (is_identity_within(lut, tolerance + kFloatError)) return {};
  return lut;
}

}  // namespace gstcl
