#include "gst/support/file.hpp"

#include <glib/gstdio.h>
#include <gst/gst.h>

#include <cerrno>

namespace gstcl {
namespace {

Error make_open_error(int error_number) {
  const bool is_missing = error_number == ENOENT || error_number == ENOTDIR;
  return {GST_RESOURCE_ERROR,
          is_missing ? GST_RESOURCE_ERROR_NOT_FOUND : GST_RESOURCE_ERROR_OPEN_READ,
          format_string(" %s.", g_strerror(error_number))};
}

}  // namespace

Result<File> open_regular_file(const std::string& path, goffset max_size) {
  GStatBuf status;
  if (g_stat(path.c_str(), &status) != 0) return make_open_error(errno);
  // Opening a pipe would block.
  if (!S_ISREG(status.st_mode)) {
    return Error{GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_OPEN_READ,
                 S_ISDIR(status.st_mode) ? " This is a directory, not a file."
                                         : " This is not a regular file."};
  }
  if (status.st_size > max_size) {
    const bool is_gibibytes = max_size >= 1 << 30;
    return Error{GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_READ,
                 format_string(" The file is larger than the limit of %d %s.",
                               static_cast<int>(max_size >> (is_gibibytes ? 30 : 20)),
                               is_gibibytes ? "GiB" : "MiB")};
  }
  File file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return make_open_error(errno);
  return file;
}

std::string_view remove_byte_order_mark(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  return text.starts_with(kByteOrderMark) ? text.substr(kByteOrderMark.size()) : text;
}

Error add_file_name(Error error, const std::string& path) {
  g_autofree char* name = g_filename_display_name(path.c_str());
  error.message.insert(0, name + std::string(":"));
  return error;
}

}  // namespace gstcl
