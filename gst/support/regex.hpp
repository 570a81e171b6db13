// Regular expressions. Those of the C++ library throw, and overflow the stack on long matches.
#pragma once

#include <glib.h>

#include <string>
#include <vector>

namespace gstcl {

// For each match of `pattern`: its text, then each group, which is empty if it did not take part.
// `^` and `$` match at each line.
inline std::vector<std::vector<std::string>> find_matches(const char* pattern,
                                                          const std::string& text) {
  g_autoptr(GRegex) regex = g_regex_new(
      pattern, static_cast<GRegexCompileFlags>(G_REGEX_MULTILINE | G_REGEX_RAW), {}, nullptr);
  g_autoptr(GMatchInfo) match = nullptr;
  std::vector<std::vector<std::string>> matches;
  for (g_regex_match(regex, text.c_str(), {}, &match); g_match_info_matches(match);
       g_match_info_next(match, nullptr)) {
    auto& groups = matches.emplace_back();
    for (int i = 0; i <= g_regex_get_capture_count(regex); ++i) {
      g_autofree char* group = g_match_info_fetch(match, i);
      groups.emplace_back(group ?: "");
    }
  }
  return matches;
}

}  // namespace gstcl
