#include "gst/elements/sift/scale_space.hpp"

#include <algorithm>
#include <cmath>

#include "gst/color/channels.hpp"
#include "gst/color/color_space.hpp"
#include "gst/elements/convolve/correlator.hpp"
#include "gst/support/bus.hpp"

namespace gstcl::sift {
namespace {

const ProgramSource kDecimate("sift/sift_decimate");
const ProgramSource kLuma("sift/sift_luma");

// Lowe's estimate of the blur that a camera's frame already has.
constexpr double kFrameSigma = 0.5;
// Both kernels load pairs of pixels, which needs vectors.
constexpr BaselineShape kPairs{.lanes = 2};

Result<ScaleSpace> allocate_octaves(PassList& list, const SpaceSettings& settings,
                                    const StreamFormat& frame) {
  std::vector<Octave> octaves;
  size_t sample_count = 0;
  int width = frame.get_width() << -settings.first_octave;
  int height = frame.get_height() << -settings.first_octave;
  do {
    octaves.push_back({static_cast<cl_uint>(sample_count), width, height, GST_ROUND_UP_16(width)});
    sample_count += size_t{1} * octaves.back().pitch * height * (settings.levels + 3);
    width /= 2;
    height /= 2;
  } while (std::min(width, height) >= kMinOctaveDimension &&
           static_cast<int>(octaves.size()) != settings.octaves);
  if (sample_count > G_MAXUINT32) {
    return make_settings_error(
        format_string("The scale space of a %dx%d frame has more than 2^32 samples. Use "
                      "smaller frames, fewer levels or first-octave=0.",
                      frame.get_width(), frame.get_height()));
  }
  return ScaleSpace{{static_cast<int>(octaves.size()), settings.levels,
                     static_cast<float>(settings.sigma), std::ldexp(1.0F, settings.first_octave)},
                    octaves,
                    list.add_scratch(sample_count * sizeof(float), "the scale space"),
                    list.add_constants(std::as_bytes(std::span(octaves)))};
}

void add_luma_pass(PassList& list, const DeviceProfile& profile, const StreamFormat& frame,
                   const Plane& luma, bool is_doubled) {
  const GstVideoInfo& info = frame.info;
  const int first_channel = get_color_channel(*info.finfo, 0);
  const float black = get_channel_codes(info, 0, {0, 0, 0}).at(first_channel);
  const float range = get_channel_codes(info, 0, {1, 1, 1}).at(first_channel) - black;
  std::array<float, 4> weights{};
  for (int c = 0; c < 3; ++c) {
    weights.at(GST_VIDEO_INFO_IS_RGB(&info) ? get_color_channel(*info.finfo, c) : 0) +=
        kBt709Luma.at(c) / range;
  }
  const auto configure = [&](Launch& launch) {
    launch.add_input(frame.planes[0]).add_output(luma).add_value(weights).add_value(-black / range);
    launch.define_macro("DOUBLES", is_doubled).set_grid(frame.get_width(), frame.get_height());
  };
  add_pass(list, profile, kLuma, profile.tuning.sift_luma, configure, kPairs);
}

// From the luma to level 0, and from each level to the next.
std::vector<Correlator> make_blurs(PassList& list, const DeviceProfile& profile,
                                   const SpaceSettings& settings) {
  std::vector<Correlator> blurs;
  double current = std::ldexp(kFrameSigma, -settings.first_octave);
  for (int i = 0; i < settings.levels + 3; ++i) {
    const double target = settings.sigma * std::exp2(static_cast<double>(i) / settings.levels);
    blurs.emplace_back(
        list, profile,
        Taps::gaussian(std::sqrt(std::max(target * target - current * current, 0.0))));
    current = target;
  }
  return blurs;
}

}  // namespace

Launch& ScaleSpace::add_arguments(Launch& launch) const {
  return launch.add_buffer(samples).add_buffer(octave_table).add_value(parameters);
}

Plane ScaleSpace::get_level(size_t octave_index, int level) const {
  constexpr int kBytes = sizeof(float);
  const Octave& octave = octaves[octave_index];
  const cl_long first = octave.first + cl_long{level} * octave.pitch * octave.height;
  return {.buffer = samples,
          .pixel_bytes = kBytes,
          .channels = 1,
          .depth = Plane::kFloatDepth,
          .layout = {first * kBytes, octave.pitch * kBytes, octave.width, octave.height}};
}

Result<ScaleSpace> add_scale_space(PassList& list, const DeviceProfile& profile,
                                   const SpaceSettings& settings, const StreamFormat& frame) {
  ScaleSpace space = TRY(allocate_octaves(list, settings, frame));
  const std::vector blurs = make_blurs(list, profile, settings);
  // The last level is written last, so it can hold the luma until then.
  const Plane luma = space.get_level(0, settings.levels + 2);
  add_luma_pass(list, profile, frame, luma, settings.first_octave < 0);
  list.passes.push_back(blurs[0].make_pass(luma, space.get_level(0, 0)));
  for (size_t i = 0; i < space.octaves.size(); ++i) {
    const auto decimate = [&](Launch& launch) {
      launch.add_input(space.get_level(i - 1, settings.levels)).add_output(space.get_level(i, 0));
    };
    if (i > 0) add_pass(list, profile, kDecimate, profile.tuning.sift_decimate, decimate, kPairs);
    for (int j = 1; j < settings.levels + 3; ++j) {
      list.passes.push_back(blurs[j].make_pass(space.get_level(i, j - 1), space.get_level(i, j)));
    }
  }
  return space;
}

Pass& add_pass(PassList& list, const DeviceProfile& profile, const ProgramSource& source,
               ScheduleRule rule, const std::function<void(Launch&)>& configure,
               BaselineShape baseline) {
  const auto complete_launch = [&](Launch launch) {
    configure(launch);
    return launch;
  };
  return list.passes.emplace_back()
      .add_tuned(
          rule, {},
          [&](const Schedule& schedule) { return complete_launch({profile, source, schedule}); })
      .add_candidate(complete_launch(
          Launch::make_baseline(profile, source, baseline.lanes, baseline.has_single_item_groups)));
}

}  // namespace gstcl::sift
