// Opens the files that properties name.
#pragma once

#include <cstdio>
#include <memory>
#include <string_view>

#include "gst/support/result.hpp"

namespace gstcl {

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

// For reading. `max_size` is in bytes. Errors are GST_RESOURCE_ERROR_NOT_FOUND, _OPEN_READ or
// _READ. Their messages start with a space, for add_file_name().
Result<File> open_regular_file(const std::string& path, goffset max_size);

// `text` without the UTF-8 byte order mark that some editors put first.
std::string_view remove_byte_order_mark(std::string_view text);

// Starts the message with `path` and a colon.
Error add_file_name(Error error, const std::string& path);

}  // namespace gstcl
