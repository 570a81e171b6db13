#include <algorithm>

#include "gst/elements/elements.hpp"
#include "gst/elements/fedresize/area_axis.hpp"

namespace gstcl {
namespace {

const ProgramSource kArea("fedresize/area");
const ProgramSource kAreaBaseline("fedresize/area_baseline");
const ProgramSource kHalve("fedresize/halve");
const ProgramSource kHalveBaseline("fedresize/halve_baseline");

// One work-group sums the whole window of each of its pixels, so this bounds its run time.
constexpr int kMaxWindowPixels = 4096;

// The number of output columns whose taps fit in one tile of kernels/fedresize/area_tiles.clh, and
// at least 1.
int count_group_columns(Schedule schedule, const AreaAxis& axis, int taps) {
  const int free_columns = schedule.lanes * schedule.group_x - (schedule.lanes - 1) - taps;
  return std::max(free_columns, 0) * axis.sample_length / axis.window_length + 1;
}

Pass make_area_pass(const DeviceProfile& profile, const AreaGeometry& geometry, const Plane& input,
                    const Plane& output) {
  const std::array axes{
      geometry.make_axis(input.index, kWidth, input.layout.width, output.layout.width),
      geometry.make_axis(input.index, kHeight, input.layout.height, output.layout.height)};
  const std::array taps{count_taps(axes[0]), count_taps(axes[1])};
  const auto add_arguments = [&](Launch launch) {
    return launch.add_input(input)
        .add_output(output)
        .add_value(axes[0])
        .add_value(axes[1])
        .add_value(taps);
  };
  const auto make_general = [&](const Schedule& schedule) {
    const int columns = profile.tuning.uses_simd_work_items
                            ? kMaxDimension
                            : count_group_columns(schedule, axes[0], taps[0]);
    return add_arguments({profile, kArea, schedule})
        .add_value(columns)
        .set_grid_in_groups(output, columns, schedule.rows);
  };
  Task task = input.get_task();
  task.tap_count = std::max(taps[0], taps[1]);
  task.output_height = std::max(output.layout.height, 1);
  Pass pass;
  pass.add_tuned(profile.tuning.area_unrolled, task, [&](const Schedule& schedule) {
    return make_general(schedule).define_macro("TAPS_X", taps[0]).define_macro("TAPS_Y", taps[1]);
  });
  pass.add_tuned(profile.tuning.area, task, make_general);
  return pass.add_candidate(add_arguments(Launch::make_baseline(profile, kAreaBaseline)));
}

void add_area_passes(PassList& list, const DeviceProfile& profile, const AreaGeometry& geometry,
                     const StreamFormat& input, const StreamFormat& output) {
  list.add_plane_passes(profile, {&input, &output}, [&](std::span<const Plane> planes) {
    return make_area_pass(profile, geometry, planes[0], planes[1]);
  });
}

// Resizes vertically, and then horizontally.
void add_separate_area_passes(PassList& list, const DeviceProfile& profile,
                              const AreaGeometry& geometry, const StreamFormat& input,
                              const StreamFormat& output) {
  StreamFormat intermediate =
      list.add_scratch_frame(input, input.get_width(), std::max(1, output.get_height()));
  // A bottom field can have one chroma row fewer than a frame of the same height.
  for (const Plane& plane : output.planes)
    intermediate.planes[plane.index].layout.height = plane.layout.height;
  AreaGeometry vertical = geometry;
  vertical.output_size[kWidth] = geometry.input_size[kWidth];
  AreaGeometry horizontal = geometry;
  horizontal.input_size[kHeight] = geometry.output_size[kHeight];
  add_area_passes(list, profile, vertical, input, intermediate);
  add_area_passes(list, profile, horizontal, intermediate, output);
}

class FedResize {
 public:
  struct Settings {
    int width = 0;
    int height = 0;
  };

  static constexpr ElementInfo kInfo{
      .name = "clfedresize",
      .type_name = "GstCLFedResize",
      .long_name = "OpenCL area resize",
      .classification = "Filter/Converter/Video/Scaler",
      .description =
          "Halves the frame by 2x2 means, or resizes it to any size by the mean of the area under "
          "each pixel",
      .reshapes = true};

  static std::vector<Property<Settings>> get_properties() {
    return {
        make_property({"width", "Width",
                       "Output width. 0 uses the width that downstream requests, else derives it "
                       "from the height, else halves the input"},
                      &Settings::width, 0, kMaxDimension),
        make_property({"height", "Height",
                       "Output height. 0 uses the height that downstream requests, else derives it "
                       "from the width, else halves the input"},
                      &Settings::height, 0, kMaxDimension)};
  }

  static SizeRange get_output_range(const Settings& settings, Axis axis, int input) {
    const int requested = axis == kWidth ? settings.width : settings.height;
    return {requested ? requested : 1, requested ? requested : kMaxDimension,
            std::max(1, input / 2)};
  }

  static bool is_identity(const Settings& /*settings*/) { return true; }

  static PositionMap get_position_map(const Settings& /*settings*/, const StreamFormat& input,
                                      const StreamFormat& output) {
    const auto map_axis = [&](int input_size, int output_size) {
      // 2x2 means drop the last column or row of an odd size.
      return !output.is_size_requested && input_size > 1
                 ? AxisMap{0.5, 0}
                 : AxisMap::from_sizes(input_size, output_size);
    };
    return {map_axis(input.info.width, output.info.width),
            map_axis(input.info.height, output.info.height)};
  }

  static Result<PassList> configure_passes(const Settings& /*settings*/, const StreamFormat& input,
                                           const StreamFormat& output,
                                           const DeviceProfile& profile) {
    const GstVideoInfo& from = input.info;
    const GstVideoInfo& to = output.info;
    const AreaGeometry geometry{from.finfo,
                                from.chroma_site,
                                {from.width, from.height},
                                {to.width, to.height},
                                input.field_parity};
    PassList list;
    if (!output.is_size_requested || (from.width == 2 * to.width && from.height == 2 * to.height)) {
      list.add_simple_passes(profile, profile.tuning.halve, kHalve, kHalveBaseline, input, output);
    } else if ((from.width / to.width) * (from.height / to.height) > kMaxWindowPixels) {
      add_separate_area_passes(list, profile, geometry, input, output);
    } else {
      add_area_passes(list, profile, geometry, input, output);
    }
    return list;
  }
};

}  // namespace

ElementDefinition define_fedresize() { return define_element<FedResize>(); }

}  // namespace gstcl
