#include <cmath>
#include <utility>

#include "gst/color/channels.hpp"
#include "gst/elements/convolve/correlator.hpp"
#include "gst/elements/elements.hpp"
#include "gst/support/bus.hpp"

namespace gstcl {
namespace {

enum class Preset {
  kGaussian,
  kBox,
  kSharpen,
  kSobelX,
  kSobelY,
  kScharrX,
  kScharrY,
  kGradient,
  kCustom
};

Taps make_preset_taps(Preset preset, double sigma) {
  const TapRow derivative{-1, 0, 1};
  const TapRow box_row(3, 1.0 / 3);
  switch (preset) {
    case Preset::kGaussian:
      return Taps::gaussian(sigma);
    case Preset::kBox:
      return {box_row, box_row};
    case Preset::kSharpen:
      return {.rows = {{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}}};
    case Preset::kSobelY:
      return {{1, 2, 1}, derivative};
    case Preset::kScharrX:
      return {derivative, {3, 10, 3}};
    case Preset::kScharrY:
      return {{3, 10, 3}, derivative};
    default:
      return {derivative, {1, 2, 1}};
  }
}

// Returns NaN, which Taps::validate_rows() rejects, for a value that is not a number.
double parse_number(const GValue* value) {
  g_auto(GValue) number = G_VALUE_INIT;
  g_value_init(&number, G_TYPE_DOUBLE);
  const bool is_converted = G_IS_VALUE(value) && g_value_transform(value, &number);
  return is_converted ? g_value_get_double(&number) : NAN;
}

Result<std::vector<TapRow>> parse_rows(const GValue* array) {
  std::vector<TapRow> rows(gst_value_array_get_size(array));
  for (guint y = 0; y < rows.size(); ++y) {
    const GValue* row = gst_value_array_get_value(array, y);
    if (!GST_VALUE_HOLDS_ARRAY(row)) {
      return make_settings_error(
          "The kernel must be an array of rows, as in <<1,2,1>,<2,4,2>,<1,2,1>>.");
    }
    for (guint x = 0; x < gst_value_array_get_size(row); ++x) {
      rows[y].push_back(parse_number(gst_value_array_get_value(row, x)));
    }
  }
  return rows;
}

class Convolve {
 public:
  struct Settings {
    // Empty while the preset applies.
    std::vector<TapRow> kernel;
    // From an invalid `kernel` before the stream starts. `preset=custom` must not clear it.
    std::optional<Error> kernel_error;
    Preset preset = Preset::kGaussian;
    double sigma = 1;
    std::optional<double> explicit_scale;
    std::optional<double> explicit_bias;
    Border border = Border::kReflect101;

    Taps get_taps() const {
      return kernel.empty() ? make_preset_taps(preset, sigma) : Taps::from_rows(kernel);
    }
    bool uses_preset_in(Preset first, Preset last) const {
      return kernel.empty() && preset >= first && preset <= last;
    }
    bool is_gradient() const { return uses_preset_in(Preset::kGradient, Preset::kGradient); }
    // For a derivative, the automatic scale maps a step edge to the height of the step.
    double get_scale() const {
      return explicit_scale.value_or(uses_preset_in(Preset::kScharrX, Preset::kScharrY)   ? 1.0 / 16
                                     : uses_preset_in(Preset::kSobelX, Preset::kGradient) ? 1.0 / 4
                                                                                          : 1);
    }
    // For luma, gray and RGB.
    double get_bias(int depth = 8) const {
      return explicit_bias.value_or(
          uses_preset_in(Preset::kSobelX, Preset::kScharrY) ? 1 << (depth - 1) : 0);
    }
    // Makes the result sum(weight * (sample - middle)) * scale + middle, so gray stays gray.
    double get_chroma_bias(int depth) const {
      const double gain_error = 1 - get_taps().get_sum() * get_scale();
      // Only a bias of exactly 0 selects the fixed-point blur.
      return std::abs(gain_error) <= Taps::kUnitGainTolerance ? 0 : gain_error * (1 << (depth - 1));
    }
  };

  static constexpr ElementInfo kInfo{
      .name = "clconvolve",
      .type_name = "GstCLConvolve",
      .long_name = "OpenCL convolution",
      .classification = "Filter/Effect/Video",
      .description =
          "Blurs, sharpens or finds edges with a preset or any kernel up to 31x31, as OpenCV's "
          "filter2D: round(sum * scale + bias). Alpha is kept"};

  static std::vector<Property<Settings>> get_properties() {
    const auto get_scale = [](const Settings& settings) { return settings.get_scale(); };
    const auto get_bias = [](const Settings& settings) { return settings.get_bias(); };
    return {
        make_kernel_property(),
        make_preset_property(),
        make_property({"sigma", "Sigma",
                       "The standard deviation of the gaussian preset, in pixels. 0 disables it"},
                      &Settings::sigma, 0, Taps::kMaxSigma),
        make_optional_property<Settings>(
            {"scale", "Scale", "Multiplies the sum. Setting it clears 'scale-auto'"},
            &Settings::explicit_scale, get_scale, 65536),
        make_auto_property<Settings>(
            {"scale-auto", "Automatic scale",
             "Use a scale of 1/4 for Sobel and gradient, 1/16 for Scharr and otherwise 1"},
            &Settings::explicit_scale, get_scale),
        make_optional_property<Settings>(
            {"bias", "Bias",
             "Added last to luma, gray or RGB, in codes of the format. "
             "Setting it clears 'bias-auto'"},
            &Settings::explicit_bias, get_bias, 65536),
        make_auto_property<Settings>(
            {"bias-auto", "Automatic bias",
             "Use the middle code as the bias for Sobel and Scharr, and otherwise 0"},
            &Settings::explicit_bias, get_bias),
        make_border_property(&Settings::border)};
  }

  static bool is_identity(const Settings& settings) {
    const Taps taps = settings.get_taps();
    if (taps.at(0, 0) * settings.get_scale() != 1 || settings.get_bias() != 0) return false;
    for (int y = -taps.radius_y(); y <= taps.radius_y(); ++y) {
      for (int x = -taps.radius_x(); x <= taps.radius_x(); ++x) {
        if ((x != 0 || y != 0) && taps.at(x, y) != 0) return false;
      }
    }
    return true;
  }

  static Result<PassList> configure_passes(const Settings& settings, const StreamFormat& input,
                                           const StreamFormat& output,
                                           const DeviceProfile& profile) {
    const GstVideoFormatInfo& format = *input.info.finfo;
    PassList list;
    const Correlator correlator(list, profile, settings.get_taps(), settings.get_scale());
    const Correlator chroma_correlator(list, profile, get_chroma_taps(settings, format),
                                       settings.get_scale());
    list.add_plane_passes(profile, {&input, &output}, [&](std::span<const Plane> planes) {
      const bool is_chroma = planes[0].index > 0;
      const int depth = planes[0].depth;
      return (is_chroma ? chroma_correlator : correlator)
          .make_pass(planes[0], planes[1],
                     {is_chroma ? settings.get_chroma_bias(depth) : settings.get_bias(depth),
                      settings.border, get_alpha_channel(format), settings.is_gradient()});
    });
    return list;
  }

 private:
  using Change = Property<Settings>::Change;

  // `sigma` is in pixels, so it covers fewer samples on a subsampled axis.
  static Taps get_chroma_taps(const Settings& settings, const GstVideoFormatInfo& format) {
    if (!settings.uses_preset_in(Preset::kGaussian, Preset::kGaussian)) return settings.get_taps();
    return Taps::gaussian(settings.sigma / (1U << format.w_sub[GST_VIDEO_COMP_U]),
                          settings.sigma / (1U << format.h_sub[GST_VIDEO_COMP_U]));
  }

  static Change parse_kernel(const GValue* array, const Settings& /*settings*/) {
    const auto rows = parse_rows(array);
    const Status status = !rows           ? Status(rows.error())
                          : rows->empty() ? Status()
                                          : Taps::validate_rows(*rows);
    if (!status) {
      return {[=](Settings& settings) { settings.kernel_error = status.error(); }, status.error()};
    }
    return {[=](Settings& settings) {
      settings.kernel = *rows;
      settings.kernel_error.reset();
    }};
  }

  static Change parse_preset(const GValue* value, const Settings& current) {
    const auto preset = static_cast<Preset>(g_value_get_enum(value));
    if (preset == Preset::kCustom) return {[](Settings&) {}, current.kernel_error};
    return {[=](Settings& settings) {
      settings.preset = preset;
      settings.kernel.clear();
      settings.kernel_error.reset();
    }};
  }

  static Property<Settings> make_kernel_property() {
    const auto get = [](const Settings& settings, GValue* array) {
      for (const TapRow& weights : settings.kernel) {
        GValue row = G_VALUE_INIT;
        g_value_init(&row, GST_TYPE_ARRAY);
        for (const double weight : weights) {
          GValue value = G_VALUE_INIT;
          g_value_set_double(g_value_init(&value, G_TYPE_DOUBLE), weight);
          gst_value_array_append_and_take_value(&row, &value);
        }
        gst_value_array_append_and_take_value(array, &row);
      }
    };
    // With an element spec of type double, GObject would reject integers without a bus message.
    return {gst_param_spec_array("kernel", "Kernel",
                                 "Rows of weights, with odd dimensions up to 31, such as "
                                 "<<0,-1,0>,<-1,5,-1>,<0,-1,0>>. Replaces the preset",
                                 nullptr, kLiveProperty),
            parse_kernel, get, true};
  }

  static Property<Settings> make_preset_property() {
    auto row = make_property(
        {"preset", "Preset", "A built-in kernel. Replaces 'kernel'"}, &Settings::preset,
        register_enum("GstCLConvolvePreset",
                      {{"gaussian", "Gaussian blur with 'sigma'"},
                       {"box", "The mean of 3x3 pixels"},
                       {"sharpen", "The pixel minus its Laplacian"},
                       {"sobel-x", "Horizontal Sobel derivative"},
                       {"sobel-y", "Vertical Sobel derivative"},
                       {"scharr-x", "Horizontal Scharr derivative"},
                       {"scharr-y", "Vertical Scharr derivative"},
                       {"gradient", "Magnitude of the Sobel gradient"},
                       {"custom", "Read while 'kernel' is in use. Setting it has no effect"}}));
    row.parse = parse_preset;
    row.get = [](const Settings& settings, GValue* value) {
      g_value_set_enum(
          value, std::to_underlying(settings.kernel.empty() ? settings.preset : Preset::kCustom));
    };
    row.is_choice = true;
    return row;
  }
};

}  // namespace

ElementDefinition define_convolve() { return define_element<Convolve>(); }

}  // namespace gstcl
