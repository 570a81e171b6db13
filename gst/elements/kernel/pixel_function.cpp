#include "gst/elements/kernel/pixel_function.hpp"

#include <cmath>
#include <limits>
#include <ranges>

#include "gst/support/bus.hpp"
#include "gst/support/file.hpp"
#include "gst/support/regex.hpp"

namespace gstcl {
namespace {

constexpr size_t kMaxSourceSize = 1 << 20;
// With the planes, they must fit the 1024 bytes of arguments that every device takes.
constexpr size_t kMaxParameterCount = 64;

// All that a function can use. kernels/kernel/user_function.clh implements it.
constexpr const char* kInterface = R"(
#define FRAME GSTCL_FRAME
#define READ_PIXEL(position) gstcl_read_pixel(GSTCL_PASS_FRAME, position)
#define SAMPLE_PIXEL(position) gstcl_sample_pixel(GSTCL_PASS_FRAME, position)
#define FRAME_SIZE ((int2)(gstcl_frame->context.width, gstcl_frame->context.height))
#define FRAME_TIME (gstcl_frame->time)
#define PARAMETER(name) (gstcl_frame->parameters.values[gstcl_index_##name])
)";

// The first alternatives skip comments and strings.
constexpr const char* kDeclarationPattern =
    R"(//.*|/\*[\s\S]*?(?:\*/|\z)|"[^"\r\n]*+"?)"
    R"(|#[ \t]*+(pragma[ \t]++parameter)\b[ \t]*+([A-Za-z_]\w*+)?[ \t]*+([^/\r\n]*+))"
    R"(|\bPARAMETER\s*+\(\s*+([A-Za-z_]\w*+)\s*+\)|#[ \t]*+(include)\b|\b(process_pixel)\b)";
enum DeclarationGroup { kPragma = 1, kPragmaName, kPragmaValue, kUsedName, kInclude, kFunction };

bool fits_float(double value) { return std::abs(value) <= std::numeric_limits<float>::max(); }

// Accepts the suffix of a float literal, and the space that clang-format puts after a sign.
std::optional<float> parse_number(std::string text) {
  if (text.starts_with("- ")) text.erase(1, 1);
  char* end = nullptr;
  const double value = g_ascii_strtod(text.c_str(), &end);
  const bool is_number = end != text.c_str() && !find_matches(R"(\A[fF]?\s*\z)", end).empty();
  return is_number && fits_float(value) ? std::optional(static_cast<float>(value)) : std::nullopt;
}

Result<float> get_number(const GstStructure* values, const char* name) {
  const GValue* field = gst_structure_get_value(values, name);
  GValue number = G_VALUE_INIT;
  if (g_value_transform(field, g_value_init(&number, G_TYPE_DOUBLE)) &&
      fits_float(g_value_get_double(&number))) {
    return static_cast<float>(g_value_get_double(&number));
  }
  g_autofree char* text = gst_value_serialize(field);
  return make_settings_error(
      format_string("The parameter '%s' must be a finite number, but is '%s'.", name, text ?: ""));
}

}  // namespace

Result<PixelFunction::Pointer> PixelFunction::load_file(const std::string& path) {
  const Result<File> file = open_regular_file(path, kMaxSourceSize);
  if (!file) return add_file_name(file.error(), path);
  std::string text(kMaxSourceSize, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file->get()));
  g_autofree char* name = g_filename_display_name(path.c_str());
  return parse_text(text, name);
}

Result<PixelFunction::Pointer> PixelFunction::parse_text(std::string_view text,
                                                         const std::string& display_name) {
  if (text.size() > kMaxSourceSize)
    return make_settings_error(display_name + ": The text is larger than the limit of 1 MiB.");
  if (text.contains('\0'))
    return make_settings_error(display_name + ": This is not plain text. Save it as UTF-8.");
  auto function = std::make_shared<PixelFunction>();
  g_autofree char* valid = g_utf8_make_valid(std::string(remove_byte_order_mark(text)).c_str(), -1);
  function->code_->text = valid;
  function->code_->display_name = display_name;
  if (const Status status = function->find_declarations(); !status)
    return make_settings_error(display_name + ": " + status.error().message);
  function->code_->prelude = kInterface;
  for (const auto& [index, name] : function->defaults_ | std::views::keys | std::views::enumerate)
    function->code_->prelude += format_string("#define gstcl_index_%s %td\n", name.c_str(), index);
  return function;
}

Status PixelFunction::find_declarations() {
  bool has_function = false;
  for (const auto& groups : find_matches(kDeclarationPattern, code_->text)) {
    has_function |= !groups[kFunction].empty();
    if (!groups[kInclude].empty()) return make_settings_error("#include is not supported.");
    if (!groups[kUsedName].empty()) defaults_.try_emplace(groups[kUsedName]);
    if (groups[kPragma].empty()) continue;
    const std::optional<float> value = parse_number(groups[kPragmaValue]);
    if (!value || groups[kPragmaName].empty()) {
      return make_settings_error(format_string(
          "'%.80s' must have the form '#pragma parameter NAME NUMBER'.", groups[0].c_str()));
    }
    defaults_[groups[kPragmaName]] = value;
  }
  if (!has_function)
    return make_settings_error("The text must define float4 process_pixel(FRAME, int2 position).");
  if (defaults_.size() <= kMaxParameterCount) return {};
  return make_settings_error(format_string("The function has %zu parameters, but the limit is %zu.",
                                           defaults_.size(), kMaxParameterCount));
}

Result<std::vector<float>> PixelFunction::bind_parameters(const GstStructure* values) const {
  const char* origin = code_->display_name.c_str();
  for (int i = 0; values && i < gst_structure_n_fields(values); ++i) {
    const char* name = gst_structure_nth_field_name(values, i);
    if (declares_parameter(name)) continue;
    std::string names;
    for (const auto& declared : defaults_ | std::views::keys) names += ", " + declared;
    return make_settings_error(
        format_string("The parameter '%s' is not declared in %s, which has %s.", name, origin,
                      names.empty() ? "none" : &names[2]));
  }
  std::vector<float> numbers;
  for (const auto& [name, default_value] : defaults_) {
    if (values && gst_structure_has_field(values, name.c_str())) {
      numbers.push_back(TRY(get_number(values, name.c_str())));
    } else if (default_value) {
      numbers.push_back(*default_value);
    } else {
      return make_settings_error(
          format_string("The parameter '%s' of %s has no value. Set it in 'parameters', or declare "
                        "a default with '#pragma parameter %s NUMBER'.",
                        name.c_str(), origin, name.c_str()));
    }
  }
  // An array cannot be empty.
  if (numbers.empty()) numbers.push_back(0);
  return numbers;
}

}  // namespace gstcl
