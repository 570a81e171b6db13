// A user's OpenCL C, which is compiled after an embedded kernel that calls it.
#pragma once

#include <atomic>
#include <string>

#include "gst/support/result.hpp"

namespace gstcl {

struct UserCode {
  // Appends this code to `kernel_text`. It sees no macro of that text or of the build `options`,
  // except those whose names start with GSTCL_.
  std::string append_to(const std::string& kernel_text, const std::string& options) const;
  // Reports the compiler's `log` as an error in `text`.
  Error make_compile_error(const std::string& log) const;

  // Names the origin of `text` in messages. It never reaches the compiler.
  std::string display_name;
  // Declarations before line 1 of `text`.
  std::string prelude;
  std::string text;
  // Set once no settings use this code, so that its programs can be freed.
  std::atomic<bool> is_obsolete = false;
};

}  // namespace gstcl
