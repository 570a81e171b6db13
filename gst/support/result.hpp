// Errors as values. Nothing here throws: in a process that has loaded two unwinders, such as
// Python with cv2 and GStreamer, even a caught exception crashes.
#pragma once

#include <glib.h>

#include <cstdarg>
#include <expected>
#include <optional>
#include <source_location>
#include <string>
#include <utility>

namespace gstcl {

struct Error {
  GQuark domain;
  int code;
  // For users: the cause and the remedy.
  std::string message;
  // A function that makes errors for its callers passes their location on.
  std::source_location location = std::source_location::current();
  // For the debug text of a bus message, such as a compiler's log.
  std::string details;

  template <class T>
  operator std::expected<T, Error>() const {
    return std::unexpected(*this);
  }
};

G_GNUC_PRINTF(1, 2) inline std::string format_string(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char* formatted = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  return formatted;
}

template <class T>
using Result = std::expected<T, Error>;
using Status = Result<void>;

// Yields the value of a Result, or returns its error from the enclosing function.
#define TRY(...)                                \
  ({                                            \
    auto try_result = (__VA_ARGS__);            \
    if (!try_result) return try_result.error(); \
    *std::move(try_result);                     \
  })

// Returns true on success, and otherwise sets `error` for a C caller.
template <class T>
bool propagate_error(const Result<T>& result, GError** error) {
  if (result) return true;
  const Error& cause = result.error();
  g_set_error_literal(error, cause.domain, cause.code, cause.message.c_str());
  return false;
}

// Runs a C function that fails by setting a GError.
template <class Call>
Status call_with_gerror(Call call,
                        std::source_location location = std::source_location::current()) {
  g_autoptr(GError) error = nullptr;
  call(&error);
  if (error) return Error{error->domain, error->code, error->message, location};
  return {};
}

}  // namespace gstcl
