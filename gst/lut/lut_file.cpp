#include "gst/lut/lut_file.hpp"

#include <functional>

#include "gst/support/file.hpp"

namespace gstcl {
namespace {

// The largest cube, with 60 characters a row.
constexpr goffset kMaxFileBytes = goffset{1} << 30;

Result<Lut> read_by_extension(const std::string& path, LutLayout layout) {
  const File file = TRY(open_regular_file(path, kMaxFileBytes));
  g_autofree char* lower = g_ascii_strdown(path.c_str(), -1);
  if (g_str_has_suffix(lower, ".cube")) return read_cube(file.get());
  if (g_str_has_suffix(lower, ".3dl")) return read_3dl(file.get());
  if (g_str_has_suffix(lower, ".png")) return read_png(file.get(), layout);
  return lut_error(" The name must end in .cube, .3dl or .png.");
}

}  // namespace

Result<Lut> load_lut(const std::string& path, LutLayout layout) {
  return read_by_extension(path, layout).transform_error(std::bind_back(add_file_name, path));
}

}  // namespace gstcl
