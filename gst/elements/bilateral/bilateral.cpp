#include <algorithm>
#include <cmath>
#include <numbers>

#include "gst/color/channels.hpp"
#include "gst/elements/elements.hpp"

namespace gstcl {
namespace {

const ProgramSource kBaseline("bilateral/bilateral_baseline");
const ProgramSource kBlockKernel("bilateral/bilateral_block");
const ProgramSource kGeneralKernel("bilateral/bilateral");
const ProgramSource kSmallKernel("bilateral/bilateral3");

constexpr int kMaxRadius = 32;
constexpr double kMaxSigma = 10000;
// Any smaller sigma gives the same picture, and would overflow a float.
constexpr double kMinSigma = 1e-5;

class Bilateral {
 public:
  struct Settings {
    int diameter = 5;
    double sigma_color = 25;
    double sigma_space = 3;
    Border border = Border::kReflect101;
  };

  static constexpr ElementInfo kInfo{
      .name = "clbilateral",
      .type_name = "GstCLBilateral",
      .long_name = "OpenCL bilateral filter",
      .classification = "Filter/Effect/Video",
      .description = "Smooths noise and keeps edges, as OpenCV's bilateralFilter"};

  static std::vector<Property<Settings>> get_properties() {
    return {make_property({"diameter", "Diameter",
                           "Of the circular window, in pixels. 0 makes its radius 1.5 times "
                           "sigma-space. The cost grows with its square"},
                          &Settings::diameter, 0, 2 * kMaxRadius + 1),
            make_property({"sigma-color", "Color sigma",
                           "The difference, in 8-bit levels summed over the channels, that still "
                           "counts as noise. 0 turns the filter off"},
                          &Settings::sigma_color, 0, kMaxSigma),
            make_property(
                {"sigma-space", "Space sigma",
                 "The standard deviation of the spatial weight, in pixels. 0 turns the filter off"},
                &Settings::sigma_space, 0, kMaxSigma),
            make_border_property(&Settings::border)};
  }

  static bool is_identity(const Settings& settings) {
    return settings.sigma_color == 0 || settings.sigma_space == 0;
  }

  static Result<PassList> configure_passes(const Settings& settings, const StreamFormat& input,
                                           const StreamFormat& output,
                                           const DeviceProfile& profile) {
    PassList list;
    const std::span inputs(input.planes);
    const std::span outputs(output.planes);
    const int alpha = get_alpha_channel(*input.info.finfo);
    list.passes.push_back(make_pass(settings, profile, inputs.first(1), outputs.first(1), alpha));
    // U and V share their weights.
    if (inputs.size() > 1)
      list.passes.push_back(
          make_pass(settings, profile, inputs.subspan(1), outputs.subspan(1), alpha));
    return list;
  }

 private:
  static int get_radius(const Settings& settings) {
    const int radius = settings.diameter > 0
                           ? settings.diameter / 2
                           : static_cast<int>(std::nearbyint(1.5 * settings.sigma_space));
    return std::clamp(radius, 1, kMaxRadius);
  }

  // The scale for which exp(-x^2 / (2 sigma^2)) equals exp2(-(scale x)^2).
  static double get_exponent_scale(double sigma) {
    return std::sqrt(std::numbers::log2e / 2) / std::max(sigma, kMinSigma);
  }

  static Pass make_pass(const Settings& settings, const DeviceProfile& profile,
                        std::span<const Plane> inputs, std::span<const Plane> outputs, int alpha) {
    const int radius = get_radius(settings);
    const double codes_per_level = ((1 << inputs[0].depth) - 1) / 255.0;
    // A frame that cannot pass through is copied by giving its neighbors no weight.
    const double sigma_space = is_identity(settings) ? 0 : settings.sigma_space;
    const auto add_arguments = [&](Launch launch) {
      for (const Plane& plane : inputs) launch.add_input(plane);
      for (const Plane& plane : outputs) launch.add_output(plane);
      launch.add_value(
          static_cast<float>(get_exponent_scale(settings.sigma_color) / codes_per_level));
      launch.add_value(static_cast<float>(-std::pow(get_exponent_scale(sigma_space), 2)));
      return launch.define_macro("ALPHA", alpha);
    };
    const auto make_general = [&](const Schedule& schedule) {
      return add_arguments({profile, kGeneralKernel, schedule})
          .add_value(radius)
          .add_value(settings.border);
    };
    const int border = std::to_underlying(settings.border);
    const Tuning& tuning = profile.tuning;
    Task task = inputs[0].get_task();
    task.channels *= static_cast<int>(inputs.size());
    task.radius = radius;
    Pass pass;
    // The kernels with a fixed radius reflect a position at most once.
    if (radius < std::min(task.width, task.height)) {
      pass.add_tuned(radius == 1 ? tuning.bilateral3 : reject_task, task,
                     [&](const Schedule& schedule) {
                       return add_arguments({profile, kSmallKernel, schedule})
                           .define_macro("BORDER_RULE", border);
                     });
      pass.add_tuned(tuning.bilateral_block, task, [&](const Schedule& schedule) {
        return add_arguments({profile, kBlockKernel, schedule})
            .define_macro("BLOCK_ROWS", schedule.block_rows)
            .define_macro("RADIUS", radius)
            .define_macro("BORDER_RULE", border);
      });
      pass.add_tuned(tuning.bilateral_unrolled, task, [&](const Schedule& schedule) {
        return make_general(schedule)
            .define_macro("RADIUS", radius)
            .define_macro("BORDER_RULE", border);
      });
    }
    pass.add_tuned(tuning.bilateral, task, make_general);
    return pass.add_candidate(add_arguments(Launch::make_baseline(profile, kBaseline))
                                  .add_value(radius)
                                  .add_value(settings.border));
  }
};

}  // namespace

ElementDefinition define_bilateral() { return define_element<Bilateral>(); }

}  // namespace gstcl
