// Visualizations of clsift's scale space and keypoints.
#pragma once

#include "gst/elements/sift/scale_space.hpp"

namespace gstcl::sift {

// As in kernels/sift/sift_view.cl.
enum class View : int { kInput, kKeypoints, kGaussian, kDifference, kGradient };

struct ViewSettings {
  View view = View::kInput;
  int view_octave = 0;
  int view_level = 0;
};

// Adds the passes that draw `settings.view` into `output`.
void add_view(PassList& list, const DeviceProfile& profile, const ViewSettings& settings,
              const ScaleSpace& space, cl_uint list_capacity, const StreamFormat& input,
              const StreamFormat& output);

}  // namespace gstcl::sift
