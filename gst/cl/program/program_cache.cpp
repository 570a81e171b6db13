#include "gst/cl/program/program_cache.hpp"

#include <glib/gstdio.h>
#include <utime.h>

#include <algorithm>
#include <string_view>

#include "gst/support/log.hpp"

#define GST_CAT_DEFAULT gstcl::get_program_log()

namespace gstcl {
namespace {

constexpr goffset kMaxCacheBytes = goffset{128} << 20;
constexpr size_t kChecksumLength = 32;

std::string compute_digest(GChecksumType type, std::string_view bytes) {
  g_autofree char* hex = g_compute_checksum_for_data(
      type, reinterpret_cast<const guchar*>(bytes.data()), bytes.size());
  return hex;
}

std::string get_cache_directory() { return std::string(g_get_user_cache_dir()) + "/gst-clfilters"; }

std::string get_path(const std::string& key) { return get_cache_directory() + "/" + key; }

// Drivers crash on damaged binaries, so a file starts with a checksum of its key and its content.
// The directory is private, so the fastest digest suffices.
std::string compute_checksum(const std::string& key, std::string_view binary) {
  return compute_digest(G_CHECKSUM_MD5, key + compute_digest(G_CHECKSUM_MD5, binary));
}

void evict_least_recently_used() {
  struct File {
    std::string path;
    GStatBuf status;
  };
  std::vector<File> files;
  g_autoptr(GDir) directory = g_dir_open(get_cache_directory().c_str(), 0, nullptr);
  while (const char* name = directory ? g_dir_read_name(directory) : nullptr) {
    File file{get_path(name), {}};
    if (g_stat(file.path.c_str(), &file.status) == 0) files.push_back(file);
  }
  std::ranges::sort(
      files, [](const File& a, const File& b) { return a.status.st_mtime > b.status.st_mtime; });
  goffset total = 0;
  for (const File& file : files) {
    total += file.status.st_size;
    if (total > kMaxCacheBytes) g_unlink(file.path.c_str());
  }
}

}  // namespace

std::string make_cache_key(const std::string& identity) {
  return compute_digest(G_CHECKSUM_SHA256, identity);
}

std::optional<ProgramBinary> load_cached_program(const std::string& key) {
  const std::string path = get_path(key);
  g_autofree char* bytes = nullptr;
  gsize size = 0;
  if (!g_file_get_contents(path.c_str(), &bytes, &size, nullptr)) return {};
  const std::string_view file(bytes, size);
  if (size <= kChecksumLength ||
      !file.starts_with(compute_checksum(key, file.substr(kChecksumLength)))) {
    GST_INFO("ignoring the damaged cache file %s", path.c_str());
    return {};
  }
  g_utime(path.c_str(), nullptr);
  return ProgramBinary(file.begin() + kChecksumLength, file.end());
}

void store_cached_program(const std::string& key, const ProgramBinary& binary) {
  const std::string content(binary.begin(), binary.end());
  const std::string file = compute_checksum(key, content) + content;
  g_autoptr(GError) error = nullptr;
  g_mkdir_with_parents(get_cache_directory().c_str(), 0700);
  if (!g_file_set_contents_full(get_path(key).c_str(), file.data(),
                                static_cast<gssize>(file.size()), G_FILE_SET_CONTENTS_CONSISTENT,
                                0600, &error)) {
    GST_INFO("not caching a program: %s", error->message);
    return;
  }
  evict_least_recently_used();
}

}  // namespace gstcl
