#include "gst/elements/sift/detector.hpp"

#include <algorithm>

namespace gstcl::sift {
namespace {

const ProgramSource kDescribe("sift/sift_describe");
const ProgramSource kFind("sift/sift_find");
const ProgramSource kList("sift/sift_list");
const ProgramSource kMerge("sift/sift_merge");
const ProgramSource kOrient("sift/sift_orient");

// For the kernels that size their local memory by the work-group.
constexpr BaselineShape kSingleItem{.has_single_item_groups = true};
constexpr const char* kPurpose = "the keypoints";

// The extrema of the scale space, as keys that sort by strength.
struct Extrema {
  cl_uint capacity = 0;
  // How many remain after sorting.
  cl_uint retained_count = 0;
  BufferId count;
  // The one that holds the keys, and a spare one for sorting.
  std::array<BufferId, 2> keys;
};

Extrema allocate_extrema(PassList& list, const ScaleSpace& space, cl_uint list_capacity) {
  Extrema extrema;
  // A block of 2x2x2 samples has at most one maximum and one minimum.
  for (const Octave& octave : space.octaves) {
    if (std::min(octave.width, octave.height) < kMinOctaveDimension) continue;
    extrema.capacity += 2U * ((octave.width + 1) / 2) * ((octave.height + 1) / 2) *
                        ((space.parameters.levels + 1) / 2);
  }
  // The margin replaces extrema that are later removed as duplicates.
  extrema.retained_count = std::min(extrema.capacity, list_capacity + list_capacity / 8 + 64);
  extrema.count = list.add_scratch(sizeof(cl_uint), kPurpose);
  for (BufferId& keys : extrema.keys)
    keys = list.add_scratch(extrema.capacity * sizeof(cl_ulong), kPurpose);
  return extrema;
}

void add_search(PassList& list, const DeviceProfile& profile, const DetectorSettings& settings,
                const ScaleSpace& space, const Extrema& extrema) {
  const std::array thresholds{static_cast<float>(settings.contrast_threshold),
                              static_cast<float>(settings.edge_threshold)};
  for (int i = 0; i < space.parameters.octaves; ++i) {
    Pass& pass = add_pass(list, profile, kFind, profile.tuning.sift_find, [&](Launch& launch) {
      space.add_arguments(launch).add_value(i).add_value(thresholds);
      launch.add_buffer(extrema.count).add_buffer(extrema.keys[0]).add_value(extrema.capacity);
      launch.set_grid(space.octaves[i].width, space.octaves[i].height);
    });
    if (i == 0) pass.cleared_buffer = extrema.count;
  }
}

void add_sort(PassList& list, const DeviceProfile& profile, Extrema& extrema) {
  constexpr cl_uint kWayBits = 2;
  for (cl_uint bits = 0; bits == 0 || (cl_ulong{1} << bits) < extrema.capacity; bits += kWayBits) {
    add_pass(list, profile, kMerge, profile.tuning.sift_merge, [&](Launch& launch) {
      launch.add_buffer(extrema.count)
          .add_value(extrema.capacity)
          .add_value(extrema.retained_count);
      launch.add_value(bits).add_buffer(extrema.keys[0]).add_buffer(extrema.keys[1]);
      launch.define_macro("WAYS", 1 << kWayBits)
          .set_group_count(get_group_count(profile, extrema.capacity / 64) / 8 + 1);
    });
    std::swap(extrema.keys[0], extrema.keys[1]);
  }
}

}  // namespace

size_t get_group_count(const DeviceProfile& profile, size_t max_count) {
  return std::min<size_t>(profile.tuning.list_group_count, max_count);
}

void add_detector(PassList& list, const DeviceProfile& profile, const DetectorSettings& settings,
                  const ScaleSpace& space, cl_uint list_capacity) {
  Extrema extrema = allocate_extrema(list, space, list_capacity);
  add_search(list, profile, settings, space, extrema);
  add_sort(list, profile, extrema);
  const cl_uint retained_count = extrema.retained_count;
  const BufferId angles = list.add_scratch(retained_count * sizeof(Angles), kPurpose);
  const BufferId sources = list.add_scratch(list_capacity * sizeof(cl_uint), kPurpose);

  const auto orient = [&](Launch& launch) {
    space.add_arguments(launch).add_buffer(extrema.count).add_value(retained_count);
    launch.add_buffer(extrema.keys[0])
        .add_buffer(angles)
        .set_group_count(get_group_count(profile, retained_count));
  };
  const auto make_list = [&](Launch& launch) {
    launch.add_buffer(extrema.count).add_value(retained_count).add_buffer(angles);
    launch.add_value(list_capacity)
        .add_buffer(kKeypointList)
        .add_buffer(sources)
        .set_group_count(1);
  };
  const auto describe = [&](Launch& launch) {
    space.add_arguments(launch).add_buffer(extrema.keys[0]).add_buffer(angles).add_buffer(sources);
    launch.add_value(retained_count).add_value(list_capacity).add_buffer(kKeypointList);
    launch.set_group_count(get_group_count(profile, list_capacity));
  };
  add_pass(list, profile, kOrient, profile.tuning.sift_keypoints, orient, kSingleItem);
  add_pass(list, profile, kList, profile.tuning.sift_list, make_list, kSingleItem);
  add_pass(list, profile, kDescribe, profile.tuning.sift_keypoints, describe, kSingleItem);
}

}  // namespace gstcl::sift
