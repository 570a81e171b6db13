#include "gst/cl/program/user_code.hpp"

#include <ranges>

#include "gst/support/bus.hpp"
#include "gst/support/regex.hpp"

namespace gstcl {
namespace {

constexpr const char* kFileName = "gstcl-user-code";
constexpr size_t kMaxMessageLineCount = 10;

}  // namespace

std::string UserCode::append_to(const std::string& kernel_text, const std::string& options) const {
  std::string source = kernel_text;
  for (const auto& groups :
       find_matches(R"((?:^#define | -D)(?!GSTCL_)(\w+))", kernel_text + options)) {
    source += "#undef " + groups[1] + '\n';
  }
  return source + prelude + format_string("#line 1 \"%s\"\n", kFileName) + text + '\n';
}

// The rest of a log is about the driver, or about the project's own code.
Error UserCode::make_compile_error(const std::string& log) const {
  std::string diagnostics;
  for (const auto& groups : find_matches(format_string("^.*%s:.*", kFileName).c_str(), log) |
                                std::views::take(kMaxMessageLineCount)) {
    diagnostics += '\n' + groups[0];
  }
  g_autoptr(GString) message =
      g_string_new(diagnostics.empty() ? ('\n' + log).c_str() : diagnostics.c_str());
  g_string_replace(message, kFileName, display_name.c_str(), 0);
  Error error = make_settings_error(std::string("The function does not compile:") + message->str);
  error.details = log;
  return error;
}

}  // namespace gstcl
