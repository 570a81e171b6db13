#include "gst/elements/denoise/denoise_passes.hpp"

#include <cmath>
#include <numbers>

#include "gst/color/channels.hpp"
#include "gst/elements/denoise/workspace_layout.hpp"
#include "gst/elements/pyramid/pyramid_builder.hpp"
#include "kernels/denoise/channel_mixing.h"

namespace gstcl {
namespace {

const ProgramSource kImport("denoise/denoise_import");
const ProgramSource kTrack("denoise/denoise_track");
const ProgramSource kWarp("denoise/denoise_warp");
const ProgramSource kSubtract("denoise/denoise_subtract");
const ProgramSource kMeasure("denoise/denoise_measure");
const ProgramSource kEstimate("denoise/denoise_estimate");
const ProgramSource kMerge("denoise/denoise_merge");
const ProgramSource kCollapse("denoise/denoise_collapse");
const ProgramSource kRefine("denoise/denoise_refine");
const ProgramSource kExport("denoise/denoise_export");

constexpr int kRunLength = 8;
// RGB becomes its mean and two differences. The rows are orthogonal and have the length 1/sqrt(3),
// so independent noise in R, G and B stays independent.
constexpr std::array<std::array<double, 3>, 3> kOpponentAxes{
    {{1 / 3.0, 1 / 3.0, 1 / 3.0},
     {0.40824829046, 0, -0.40824829046},
     {0.23570226040, -0.47140452079, 0.23570226040}}};

class DenoisePassBuilder {
 public:
  DenoisePassBuilder(PassList& list, const WorkspaceLayout& layout, const StreamFormat& input,
                     const DeviceProfile& profile)
      : list_(list),
        layout_(layout),
        input_(input),
        profile_(profile),
        constants_(list.add_constants(std::as_bytes(std::span(&layout.workspace, 1)))) {}

  void add_import() {
    for (const Plane& plane : input_.planes) {
      add_pass(kImport, [&](Launch& launch) {
        launch.add_input(plane)
            .add_value(get_mixing(plane, false))
            .set_grid(plane.layout.width, plane.layout.height);
      });
    }
    add_pyramid(&Level::input);
  }

  // Leaves the Laplacian pyramid of the difference to the moved history.
  void add_motion_compensation() {
    for (int level = LEVEL_COUNT - 1; level > 0; --level) {
      const Image& patches = layout_.workspace.motion[level][0];
      add_pass(kTrack, [&](Launch& launch) {
        launch.add_value(level).set_grid(kRunLength * patches.width, patches.height);
      });
    }
    add_level_pass(kWarp, 0);
    add_pyramid(&Level::difference);
    for (int level = 0; level < LEVEL_COUNT - 1; ++level) add_level_pass(kSubtract, level);
  }

  void add_noise_estimate() {
    const auto add_arguments = [&](Launch& launch) -> Launch& {
      return launch.add_buffer(layout_.histograms)
          .add_value(layout_.plane_count)
          .set_layer_count(layout_.plane_count);
    };
    add_pass(kMeasure, [&](Launch& launch) {
      add_arguments(launch)
          .set_grid(kRunLength * MAX_BLOCK_COUNT, MAX_BLOCK_COUNT)
          .set_layer_count(size_t{LEVEL_COUNT} * layout_.plane_count);
    });
    list_.passes.back().cleared_buffer = layout_.histograms;
    for (const int stage : {0, 1})
      add_pass(kEstimate, [&](Launch& launch) {
        add_arguments(launch).add_value(stage).set_grid(kRunLength * HISTOGRAM_COUNT, 2);
      });
  }

  void add_filter() {
    for (int level = 0; level < LEVEL_COUNT; ++level) add_level_pass(kMerge, level);
    for (int level = LEVEL_COUNT - 2; level >= 0; --level) add_level_pass(kCollapse, level);
    const Image& luma = layout_.workspace.planes[0].levels[0].input;
    for (int phase = 1; phase <= 4; ++phase) {
      add_pass(kRefine, [&](Launch& launch) {
        launch.add_value(phase).set_grid(luma.width + kRunLength, luma.height / kRunLength + 2);
      });
    }
  }

  void add_export(const StreamFormat& output) {
    for (const Plane& plane : input_.planes) {
      add_pass(kExport, [&](Launch& launch) {
        launch.add_input(plane)
            .add_output(output.planes[plane.index])
            .add_value(get_mixing(plane, true));
      });
    }
  }

 private:
  // Each kernel also serves as its own baseline.
  void add_pass(const ProgramSource& source, const std::function<void(Launch&)>& add_arguments) {
    const auto complete_launch = [&](Launch launch) {
      launch.add_buffer(constants_)
          .add_buffer(layout_.work)
          .add_buffer(layout_.history)
          .add_buffer(layout_.noise)
          .add_frame_info();
      add_arguments(launch);
      return launch;
    };
    list_.passes.emplace_back()
        .add_tuned(
            profile_.tuning.denoise, {},
            [&](const Schedule& schedule) { return complete_launch({profile_, source, schedule}); })
        .add_candidate(complete_launch(Launch::make_baseline(profile_, source, kRunLength)));
  }

  void add_level_pass(const ProgramSource& source, int level) {
    const Image& luma = layout_.workspace.planes[0].levels[level].input;
    add_pass(source, [&](Launch& launch) {
      launch.add_value(layout_.plane_count)
          .add_value(level)
          .set_grid(luma.width, (luma.height + 1) / 2)
          .set_layer_count(layout_.plane_count);
    });
  }

  void add_pyramid(Image Level::* image) {
    static_assert(LEVEL_COUNT % 2 == 1);
    PyramidBuilder builder(list_, profile_);
    for (int level = 0; level < LEVEL_COUNT - 1; level += 2) {
      const auto get_frame = [&](int step) {
        return layout_.describe_frame(input_, level + step, image);
      };
      if (builder.can_downsample_twice(get_frame(0))) {
        builder.add_downsample_twice(get_frame(0), get_frame(1), get_frame(2));
        continue;
      }
      for (const int step : {0, 1}) builder.add_downsample(get_frame(step), get_frame(step + 1));
    }
  }

  // The inverse leaves out the planes whose strength is 0.
  ChannelMixing get_mixing(const Plane& plane, bool is_inverse) const {
    const double unit = std::ldexp(LEVEL_UNIT, 8 - plane.depth);
    ChannelMixing mixing{.first_plane = static_cast<int>(plane.index)};
    const auto set_weight = [&](int row, int channel, double weight, double inverse_weight) {
      const bool is_filtered = layout_.workspace.planes[plane.index + row].strength > 0;
      mixing.weights[row][channel] =
          static_cast<float>(is_inverse ? inverse_weight * is_filtered / unit : weight * unit);
    };
    if (!GST_VIDEO_INFO_IS_RGB(&input_.info)) {
      for (int c = 0; c < plane.channels; ++c) set_weight(c, c, 1, 1);
      return mixing;
    }
    for (int i = 0; i < 9; ++i) {
      const double weight = kOpponentAxes.at(i / 3).at(i % 3);
      set_weight(i / 3, get_color_channel(*input_.info.finfo, i % 3), weight, 3 * weight);
    }
    return mixing;
  }

  PassList& list_;
  const WorkspaceLayout& layout_;
  const StreamFormat& input_;
  const DeviceProfile& profile_;
  const BufferId constants_;
};

}  // namespace

Result<PassList> make_denoise_passes(const DenoiseSettings& settings, const StreamFormat& input,
                                     const StreamFormat& output, const DeviceProfile& profile) {
  PassList list;
  WorkspaceLayout layout = TRY(WorkspaceLayout::create(list, input));
  Workspace& workspace = layout.workspace;
  workspace.sigma_to_levels =
      (GST_VIDEO_INFO_IS_RGB(&input.info) ? std::numbers::sqrt3_v<float> : 1) / LEVEL_UNIT;
  workspace.sigma = static_cast<float>(settings.sigma) / workspace.sigma_to_levels;
  workspace.is_temporal = settings.is_temporal;
  for (int i = 0; i < 3; ++i)
    workspace.planes[i].strength =
        static_cast<float>(i == 0 ? settings.strength : settings.chroma_strength);
  DenoisePassBuilder builder(list, layout, input, profile);
  builder.add_import();
  builder.add_motion_compensation();
  builder.add_noise_estimate();
  builder.add_filter();
  builder.add_export(output);
  list.statistic = {"noise-sigma", layout.noise};
  return list;
}

}  // namespace gstcl
