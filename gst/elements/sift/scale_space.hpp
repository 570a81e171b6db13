// The Gaussian scale space of a frame's luma. Each octave has half the size of the previous one.
#pragma once

#include "gst/base/pass_list.hpp"
#include "kernels/sift/types.h"

namespace gstcl::sift {

// A smaller octave has no sample far enough from its edges.
inline constexpr int kMinOctaveDimension = 11;

struct SpaceSettings {
  int octaves = 0;
  int levels = 3;
  double sigma = 1.6;
  int first_octave = 0;
};

struct ScaleSpace {
  // Adds the arguments of the kernels' SPACE.
  Launch& add_arguments(Launch& launch) const;
  Plane get_level(size_t octave_index, int level) const;

  // An octave stores `parameters.levels` + 3 Gaussian levels.
  Space parameters;
  std::vector<Octave> octaves;
  BufferId samples;
  BufferId octave_table;
};

// Adds the passes that build the scale space of `frame`.
Result<ScaleSpace> add_scale_space(PassList& list, const DeviceProfile& profile,
                                   const SpaceSettings& settings, const StreamFormat& frame);

// How the baseline form of a SIFT kernel runs; see Launch::make_baseline().
struct BaselineShape {
  int lanes = 1;
  bool has_single_item_groups = false;
};

// These kernels are their own baselines. `configure` adds the arguments and the grid.
Pass& add_pass(PassList& list, const DeviceProfile& profile, const ProgramSource& source,
               ScheduleRule rule, const std::function<void(Launch&)>& configure,
               BaselineShape baseline = {});

}  // namespace gstcl::sift
