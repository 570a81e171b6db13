// Finds the strongest keypoints of a scale space and describes them. The host never reads their
// count, so it does not wait for the device.
#pragma once

#include "gst/elements/sift/scale_space.hpp"

namespace gstcl::sift {

struct DetectorSettings {
  double contrast_threshold = 0.04;
  double edge_threshold = 10;
  int max_features = 8192;
};

// The list of gstclkeypointmeta.h that leaves with the frame.
inline constexpr BufferId kKeypointList{BufferId::Kind::kMeta};

// For a kernel that loops over a list of up to `max_count` items.
size_t get_group_count(const DeviceProfile& profile, size_t max_count);

// Adds the passes that fill kKeypointList with up to `list_capacity` keypoints.
void add_detector(PassList& list, const DeviceProfile& profile, const DetectorSettings& settings,
                  const ScaleSpace& space, cl_uint list_capacity);

}  // namespace gstcl::sift
