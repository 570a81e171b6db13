#include "tests/support/process.hpp"

#include <unistd.h>

#include <fstream>

namespace gstcl::test {

namespace {

// A sanitized plugin loads only into a process that starts with the sanitizer.
std::string preload() {
#ifdef __SANITIZE_ADDRESS__
  return "env LD_PRELOAD=libasan.so.8 ASAN_OPTIONS=detect_leaks=0 ";
#else
  return {};
#endif
}

}  // namespace

Outcome run_command(const std::string& command) {
  g_autofree char* output = nullptr;
  g_autofree char* errors = nullptr;
  g_autoptr(GError) error = nullptr;
  int status = 0;
  g_spawn_command_line_sync(("timeout 200 " + preload() + command).c_str(), &output, &errors,
                            &status, &error);
  g_assert_no_error(error);
  return {status == 0, std::string(output) + errors};
}

long get_resident_bytes() {
  long pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

TemporaryDirectory::TemporaryDirectory() {
  g_autofree char* made = g_dir_make_tmp("clfilters-XXXXXX", nullptr);
  path_ = made;
}

std::string TemporaryDirectory::write(const std::string& name, const std::string& content) const {
  const std::filesystem::path file = path_ / name;
  g_assert_true(g_file_set_contents(file.c_str(), content.data(),
                                    static_cast<gssize>(content.size()), nullptr));
  return file;
}

}  // namespace gstcl::test
