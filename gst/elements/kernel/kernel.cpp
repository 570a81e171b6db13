#include "gst/base/pixel_pass.hpp"
#include "gst/color/color_space.hpp"
#include "gst/elements/convert/conversion.hpp"
#include "gst/elements/elements.hpp"
#include "gst/elements/kernel/pixel_function.hpp"
#include "kernels/kernel/function_context.h"

namespace gstcl {
namespace {

const ProgramSource kUserFunction("kernel/gstcl_user_function");
const ProgramSource kUserFunctionBaseline("kernel/gstcl_user_function_baseline");

using Structure = std::shared_ptr<const GstStructure>;

class KernelFilter {
 public:
  // At most one of the strings, the one that was set last, is not empty.
  struct Origin {
    std::string location;
    std::string source;
  };

  struct Settings : Origin {
    // Null if there is none.
    Result<PixelFunction::Pointer> function;
    Structure parameters;
  };

  static constexpr ElementInfo kInfo{
      .name = "clkernel",
      .type_name = "GstCLKernel",
      .long_name = "OpenCL custom filter",
      .classification = "Filter/Effect/Video",
      .description = "Runs your own OpenCL C function for each pixel, and converts the format",
      .converts = true};

  static std::vector<Property<Settings>> get_properties() {
    return {make_origin_property({"location", "Location",
                                  "A trusted file that defines process_pixel(). It is read each "
                                  "time this is set. Replaces the source"},
                                 &Origin::location),
            make_origin_property({"source", "Source",
                                  "Trusted OpenCL C that defines float4 process_pixel(FRAME, int2 "
                                  "position). Replaces the file"},
                                 &Origin::source),
            make_parameters_property()};
  }

  static Status validate(const Settings& settings) {
    const PixelFunction::Pointer function = TRY(settings.function);
    if (function) TRY(function->bind_parameters(settings.parameters.get()));
    return {};
  }

  static bool is_identity(const Settings& settings) { return !settings.function.value_or(nullptr); }

  static Result<PassList> configure_passes(const Settings& settings, const StreamFormat& input,
                                           const StreamFormat& output,
                                           const DeviceProfile& profile) {
    const PixelFunction::Pointer function = TRY(settings.function);
    if (!function) return PassList{{make_conversion_pass(profile, input, output)}};
    const std::vector values = TRY(function->bind_parameters(settings.parameters.get()));
    const GstVideoInfo& from = input.info;
    const GstVideoInfo& to = output.info;
    const GstclFunctionContext context{std::bit_cast<AffineMatrix>(get_codes_to_rgb(from)),
                                       std::bit_cast<AffineMatrix>(get_rgb_to_codes(to)),
                                       from.width,
                                       from.height,
                                       input.field_parity.has_value(),
                                       input.field_parity.value_or(0)};
    const auto add_settings = [&](Launch& launch) {
      launch.set_user_code(function->get_code());
      launch.add_value(context).add_bytes(std::as_bytes(std::span(values))).add_frame_info();
      launch.define_macro("PARAMETER_COUNT", static_cast<int>(values.size()))
          .define_macro("IS_FROM_YUV", GST_VIDEO_INFO_IS_YUV(&from))
          .define_macro("IS_TO_RGB", GST_VIDEO_INFO_IS_RGB(&to))
          .define_macro("READS_ALPHA", GST_VIDEO_INFO_HAS_ALPHA(&from))
          .define_macro("WRITES_ALPHA", GST_VIDEO_INFO_HAS_ALPHA(&to))
          .define_macro("IN_RANGE", !GST_VIDEO_INFO_IS_YUV(&to));
    };
    return PassList{{make_pixel_pass(profile, {kUserFunction, kUserFunctionBaseline, add_settings},
                                     input, output)}};
  }

 private:
  using Change = Property<Settings>::Change;

  static Result<PixelFunction::Pointer> load_function(const Origin& origin) {
    if (!origin.location.empty()) return PixelFunction::load_file(origin.location);
    if (!origin.source.empty()) return PixelFunction::parse_text(origin.source, "<source>");
    return {};
  }

  // The values that belonged only to the previous function must not count as undeclared.
  static Structure remove_obsolete_values(const Structure& values, const PixelFunction& previous,
                                          const PixelFunction& next) {
    GstStructure* kept = gst_structure_copy(values.get());
    for (int i = 0; i < gst_structure_n_fields(values.get()); ++i) {
      const char* name = gst_structure_nth_field_name(values.get(), i);
      if (previous.declares_parameter(name) && !next.declares_parameter(name))
        gst_structure_remove_field(kept, name);
    }
    return {kept, gst_structure_free};
  }

  static Change select_origin(const Origin& origin) {
    const Result<PixelFunction::Pointer> function = load_function(origin);
    const auto apply = [=](Settings& settings) {
      const auto previous = settings.function.value_or(nullptr);
      if (settings.parameters && previous && function.value_or(nullptr))
        settings.parameters = remove_obsolete_values(settings.parameters, *previous, **function);
      static_cast<Origin&>(settings) = origin;
      settings.function = function;
    };
    return {apply, function ? std::nullopt : std::optional(function.error())};
  }

  static Property<Settings> make_origin_property(Label label, std::string Origin::* field) {
    const auto parse = [=](const GValue* value, const Settings& settings) {
      Origin origin;
      origin.*field = g_value_get_string(value) ?: "";
      // Clearing the choice that is not in use has no effect.
      if ((origin.*field).empty() && (settings.*field).empty()) return Change{[](Settings&) {}};
      return select_origin(origin);
    };
    const auto get = [=](const Settings& settings, GValue* value) {
      g_value_set_string(value, (settings.*field).empty() ? nullptr : (settings.*field).c_str());
    };
    return {
        .spec = g_param_spec_string(label.name, label.nick, label.blurb, nullptr, kLiveProperty),
        .parse = parse,
        .get = get,
        .is_asynchronous = true};
  }

  static Property<Settings> make_parameters_property() {
    const auto parse = [](const GValue* value, const Settings& /*settings*/) {
      auto* copy = static_cast<GstStructure*>(g_value_dup_boxed(value));
      const Structure values = copy ? Structure(copy, gst_structure_free) : nullptr;
      return Change{[=](Settings& settings) { settings.parameters = values; }};
    };
    const auto get = [](const Settings& settings, GValue* value) {
      g_value_set_boxed(value, settings.parameters.get());
    };
    return {g_param_spec_boxed("parameters", "Parameters",
                               "The numbers that PARAMETER(name) reads, as in \"p,gain=0.5\". "
                               "Omitted ones have the function's defaults",
                               GST_TYPE_STRUCTURE, kLiveProperty),
            parse, get};
  }
};

}  // namespace

ElementDefinition define_kernel() { return define_element<KernelFilter>(); }

}  // namespace gstcl
