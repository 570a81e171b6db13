#include "gst/cl/program/program_source.hpp"

#include <gio/gio.h>

#include <cstring>
#include <ranges>

#include "gst/support/result.hpp"

namespace gstcl {
namespace {

// The #line directives make a compiler's messages refer to the original files.
void append_file(const std::string& path, std::string& text) {
  // The plugin's own GResource is null while another thread registers it. This lookup waits.
  g_autoptr(GBytes) bytes = g_resources_lookup_data(("/gst-clfilters/" + path).c_str(),
                                                    G_RESOURCE_LOOKUP_FLAGS_NONE, nullptr);
  g_assert(bytes);
  const std::string_view content(static_cast<const char*>(g_bytes_get_data(bytes, nullptr)));
  constexpr std::string_view kInclude = "#include \"";
  text += format_string("#line 1 \"%s\"\n", path.c_str());
  int line_number = 0;
  for (const auto characters : content | std::views::split('\n')) {
    const std::string_view line(characters);
    ++line_number;
    if (line.starts_with(kInclude)) {
      append_file(std::string(line.substr(kInclude.size(), line.rfind('"') - kInclude.size())),
                  text);
      text += format_string("#line %d \"%s\"\n", line_number + 1, path.c_str());
    } else {
      text.append(line).push_back('\n');
    }
  }
}

}  // namespace

ProgramSource::ProgramSource(const char* path)
    : path_(path), kernel_name_(std::strrchr(path, '/') + 1) {}

const std::string& ProgramSource::get_text() const {
  std::call_once(text_loaded_, [this] { append_file(std::string(path_) + ".cl", text_); });
  return text_;
}

}  // namespace gstcl
