#include "gst/elements/convolve/correlator.hpp"

#include <algorithm>

#include "kernels/convolve/weights.h"

namespace gstcl {
namespace {

const ProgramSource kBaseline("convolve/correlate_baseline");
const ProgramSource kBlockKernel("convolve/correlate_block");
const ProgramSource kSmallKernel("convolve/correlate3");
const ProgramSource kTileKernel("convolve/correlate");

constexpr int kMaxUnrolledRadius = 15;
// The weights of this radius still fit the 1 KiB of arguments that every device takes.
constexpr int kMaxBlockRadius = 7;

void append_row(std::vector<float>& weights, const TapRow& row, double scale) {
  weights.resize(weights.size() + WEIGHT_PITCH);
  std::ranges::transform(row, weights.end() - WEIGHT_PITCH / 2 - row.size() / 2,
                         [=](double weight) { return static_cast<float>(weight * scale); });
}

std::vector<TapRow> transpose(const std::vector<TapRow>& rows) {
  std::vector<TapRow> columns(rows[0].size());
  for (const TapRow& row : rows) {
    for (size_t x = 0; x < row.size(); ++x) columns[x].push_back(row[x]);
  }
  return columns;
}

}  // namespace

Correlator::Correlator(PassList& list, const DeviceProfile& profile, Taps taps, double scale)
    : profile_(profile),
      taps_(std::move(taps)),
      scale_(scale),
      radius_{taps_.radius_x(), taps_.radius_y()},
      max_radius_(std::max(radius_[0], radius_[1])),
      blur_(Blur::from_taps(taps_, scale)) {
  std::vector<float> weights;
  if (taps_.is_separable()) {
    layout_ = SEPARABLE_WEIGHTS;
    append_row(weights, taps_.horizontal, scale);
    append_row(weights, taps_.vertical, 1);
  } else {
    // See kernels/convolve/correlate_columns.clh.
    layout_ = profile.tuning.uses_simd_work_items ? COLUMN_MAJOR_WEIGHTS : ROW_MAJOR_WEIGHTS;
    for (const TapRow& row : layout_ == ROW_MAJOR_WEIGHTS ? taps_.rows : transpose(taps_.rows)) {
      append_row(weights, row, scale);
    }
  }
  weights_ = list.add_constants(std::as_bytes(std::span(weights)));
}

Pass Correlator::make_pass(const Plane& input, const Plane& output,
                           const CorrelationOptions& options) const {
  Pass pass;
  if (blur_ && options.bias == 0)
    blur_->add_candidates(pass, profile_, input, output, options.border, options.alpha);
  if (max_radius_ <= 1) {
    add_small_kernel(pass, input, output, options);
  } else if (!taps_.is_separable() && max_radius_ <= kMaxBlockRadius &&
             max_radius_ < std::min(input.layout.width, input.layout.height)) {
    add_block_kernel(pass, input, output, options);
  }
  if (!options.is_magnitude) add_tile_kernel(pass, input, output, options);
  Launch baseline = Launch::make_baseline(profile_, kBaseline);
  add_arguments(baseline, input, output, options);
  return pass.add_candidate(baseline.add_value(layout_).add_value(int{options.is_magnitude}));
}

std::vector<float> Correlator::get_dense_weights(int radius_x, int radius_y) const {
  std::vector<float> weights;
  for (int y = -radius_y; y <= radius_y; ++y) {
    for (int x = -radius_x; x <= radius_x; ++x)
      weights.push_back(static_cast<float>(taps_.at(x, y) * scale_));
  }
  return weights;
}

void Correlator::add_small_kernel(Pass& pass, const Plane& input, const Plane& output,
                                  const CorrelationOptions& options) const {
  const std::vector weights = get_dense_weights(1, 1);
  pass.add_tuned(profile_.tuning.correlate3, input.get_task(), [&](const Schedule& schedule) {
    Launch launch(profile_, kSmallKernel, schedule);
    launch.add_input(input).add_output(output).add_bytes(std::as_bytes(std::span(weights)));
    launch.add_value(static_cast<float>(options.bias)).add_value(options.border);
    return launch.define_macro("ALPHA", options.alpha)
        .define_macro("MAGNITUDE", options.is_magnitude);
  });
}

void Correlator::add_block_kernel(Pass& pass, const Plane& input, const Plane& output,
                                  const CorrelationOptions& options) const {
  const std::vector weights = get_dense_weights(radius_[0], radius_[1]);
  Task task = input.get_task();
  task.radius = max_radius_;
  task.tap_count = static_cast<int>(weights.size());
  pass.add_tuned(profile_.tuning.correlate_block, task, [&](const Schedule& schedule) {
    Launch launch(profile_, kBlockKernel, schedule);
    launch.add_input(input).add_output(output).add_bytes(std::as_bytes(std::span(weights)));
    launch.add_value(static_cast<float>(options.bias)).add_value(options.border);
    launch.define_macro("ALPHA", options.alpha).define_macro("BLOCK_ROWS", schedule.block_rows);
    return launch.define_macro("RADIUS", radius_[0]).define_macro("RADIUS_Y", radius_[1]);
  });
}

void Correlator::add_tile_kernel(Pass& pass, const Plane& input, const Plane& output,
                                 const CorrelationOptions& options) const {
  const Tuning& tuning = profile_.tuning;
  Task task = input.get_task();
  task.radius = max_radius_;
  pass.add_tuned(taps_.is_separable() ? tuning.correlate_separable : tuning.correlate_dense, task,
                 [&](const Schedule& schedule) {
                   Launch launch(profile_, kTileKernel, schedule);
                   add_arguments(launch, input, output, options);
                   launch.define_macro("SEPARABLE", taps_.is_separable());
                   if (max_radius_ <= kMaxUnrolledRadius)
                     launch.specialize("RADIUS_X", radius_[0]).specialize("RADIUS_Y", radius_[1]);
                   const int margin =
                       GST_ROUND_UP_N(radius_[0], std::max(TAP_STEP, schedule.lanes / 2));
                   return launch.set_grid_in_groups(
                       output, schedule.span * schedule.group_x - 2 * margin, schedule.rows);
                 });
}

void Correlator::add_arguments(Launch& launch, const Plane& input, const Plane& output,
                               const CorrelationOptions& options) const {
  launch.add_input(input).add_output(output).add_buffer(weights_).add_value(radius_);
  launch.add_value(static_cast<float>(options.bias))
      .add_value(options.border)
      .define_macro("ALPHA", options.alpha);
}

}  // namespace gstcl
