#include "gst/elements/pyramid/pyramid_builder.hpp"

namespace gstcl {
namespace {

const ProgramSource kCopy("common/copy");
const ProgramSource kPyrDown("pyramid/pyrdown");
const ProgramSource kPyrDownBaseline("pyramid/pyrdown_baseline");
const ProgramSource kPyrDownTwice("pyramid/pyrdown_twice");
const ProgramSource kPyrUp("pyramid/pyrup");
const ProgramSource kPyrUpBaseline("pyramid/pyrup_baseline");

// `planes` are the coarse level, optionally the fine one, and the output.
Pass make_upsample_pass(const DeviceProfile& profile, std::span<const Plane> planes) {
  const auto add_planes = [&](Launch launch) {
    for (const Plane& input : planes.first(planes.size() - 1)) launch.add_input(input);
    return launch.add_output(planes.back());
  };
  const Layout& size = planes.back().layout;
  Pass pass;
  pass.add_tuned(profile.tuning.pyrup, planes[0].get_task(), [&](const Schedule& schedule) {
    return add_planes({profile, kPyrUp, schedule})
        .set_grid((size.width + 1) / 2, (size.height + 1) / 2);
  });
  return pass.add_candidate(add_planes(Launch::make_baseline(profile, kPyrUpBaseline)));
}

}  // namespace

void PyramidBuilder::add_downsample(const StreamFormat& input, const StreamFormat& output) {
  list_.add_simple_passes(profile_, profile_.tuning.pyrdown, kPyrDown, kPyrDownBaseline, input,
                          output);
}

bool PyramidBuilder::can_downsample_twice(const StreamFormat& input) const {
  const std::optional<Schedule> schedule =
      profile_.tuning.pyrdown_twice(input.planes[0].get_task());
  return schedule && Launch(profile_, kPyrDownTwice, *schedule).fits_device(profile_);
}

void PyramidBuilder::add_downsample_twice(const StreamFormat& input, const StreamFormat& first,
                                          const StreamFormat& second) {
  list_.add_plane_passes(profile_, {&input, &first, &second}, [&](std::span<const Plane> planes) {
    Pass pass;
    pass.add_tuned(profile_.tuning.pyrdown_twice, planes[0].get_task(),
                   [&](const Schedule& schedule) {
                     // The outer work-items of a group store nothing.
                     return Launch(profile_, kPyrDownTwice, schedule)
                         .add_input(planes[0])
                         .add_output(planes[1])
                         .add_output(planes[2])
                         .set_grid_in_groups(planes[1], (schedule.group_x - 2) * schedule.lanes,
                                             (schedule.group_y - 2) * schedule.rows);
                   });
    Pass::Candidate& baseline = pass.candidates.emplace_back();
    for (const size_t i : {0, 1}) {
      baseline.push_back(Launch::make_baseline(profile_, kPyrDownBaseline)
                             .add_input(planes[i])
                             .add_output(planes[i + 1]));
    }
    return pass;
  });
}

void PyramidBuilder::add_upsample(const StreamFormat& input, const StreamFormat& output) {
  list_.add_plane_passes(profile_, {&input, &output},
                         std::bind_front(make_upsample_pass, std::cref(profile_)));
}

void PyramidBuilder::add_difference(const StreamFormat& fine, const StreamFormat& coarse,
                                    const StreamFormat& output) {
  list_.add_plane_passes(profile_, {&coarse, &fine, &output},
                         std::bind_front(make_upsample_pass, std::cref(profile_)));
}

StreamFormat PyramidBuilder::downsample_to_scratch(const StreamFormat& input) {
  StreamFormat output = make_scratch_frame(input, get_reduced_dimension(input.get_width(), 1),
                                           get_reduced_dimension(input.get_height(), 1));
  add_downsample(input, output);
  return output;
}

StreamFormat PyramidBuilder::upsample_to_scratch(const StreamFormat& input) {
  StreamFormat output = make_scratch_frame(input, 2 * input.get_width(), 2 * input.get_height());
  add_upsample(input, output);
  return output;
}

StreamFormat PyramidBuilder::make_scratch_frame(const StreamFormat& model, int width, int height) {
  StreamFormat frame = list_.add_scratch_frame(model, width, height, scratch_[0]);
  scratch_ = {scratch_[1], frame.planes[0].buffer};
  return frame;
}

void add_copy_passes(PassList& list, const DeviceProfile& profile, const StreamFormat& input,
                     const StreamFormat& output) {
  list.add_simple_passes(profile, profile.tuning.copy, kCopy, kCopy, input, output);
}

}  // namespace gstcl
