#include "gst/elements/sift/view.hpp"

#include <algorithm>

#include "gst/color/color_space.hpp"
#include "gst/elements/pyramid/pyramid_builder.hpp"
#include "gst/elements/sift/detector.hpp"

namespace gstcl::sift {
namespace {

const ProgramSource kMark("sift/sift_mark");
const ProgramSource kView("sift/sift_view");

void add_level(PassList& list, const DeviceProfile& profile, const ViewSettings& settings,
               const ScaleSpace& space, const StreamFormat& output) {
  const int octave = std::min(settings.view_octave, space.parameters.octaves - 1);
  const int level = std::min(
      settings.view_level, space.parameters.levels + (settings.view == View::kDifference ? 1 : 2));
  for (const Plane& plane : output.planes) {
    add_pass(list, profile, kView, profile.tuning.sift_view, [&](Launch& launch) {
      space.add_arguments(launch.add_output(plane))
          .add_value(octave)
          .add_value(level)
          .add_value(settings.view);
      launch.add_value(get_channel_codes(output.info, plane.index, {0, 0, 0}));
      launch.add_value(get_channel_codes(output.info, plane.index, {1, 1, 1}));
    });
  }
}

// Draws on top of the content of `output`.
void add_keypoints(PassList& list, const DeviceProfile& profile, cl_uint list_capacity,
                   const StreamFormat& output) {
  const float red_and_blue = GST_VIDEO_INFO_IS_GRAY(&output.info) ? 1 : 0;
  for (const Plane& plane : output.planes) {
    const std::array scale{static_cast<float>(plane.layout.width) / output.info.width,
                           static_cast<float>(plane.layout.height) / output.info.height};
    add_pass(list, profile, kMark, reject_task, [&](Launch& launch) {
      launch.add_output(plane).add_buffer(kKeypointList).add_value(list_capacity).add_value(scale);
      launch.add_value(
          get_channel_codes(output.info, plane.index, {red_and_blue, 1, red_and_blue}));
      launch.set_group_count(get_group_count(profile, list_capacity));
    });
  }
}

}  // namespace

void add_view(PassList& list, const DeviceProfile& profile, const ViewSettings& settings,
              const ScaleSpace& space, cl_uint list_capacity, const StreamFormat& input,
              const StreamFormat& output) {
  if (settings.view >= View::kGaussian) return add_level(list, profile, settings, space, output);
  add_copy_passes(list, profile, input, output);
  if (settings.view == View::kKeypoints) add_keypoints(list, profile, list_capacity, output);
}

}  // namespace gstcl::sift
