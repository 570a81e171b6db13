#include "tests/check/check.hpp"

#include <gst/cl/gstcl.h>

namespace gstcl::test {
namespace {

std::string noted_context;

}  // namespace

void note_context(const std::string& context) { noted_context = context; }

void fail_at(const char* file, int line, const std::string& message) {
  // Check drops a long message.
  _ck_assert_failed(
      file, line, "", "%s",
      format_string("[%.600s] %.1500s", noted_context.c_str(), message.c_str()).c_str(), nullptr);
}

std::vector<int> make_random_table(size_t channels, Random& random) {
  std::vector<int> table(256 * channels);
  for (int& level : table) level = random.between(0, 255);
  return table;
}

std::vector<Size> make_test_sizes(Random& random) {
  std::vector<Size> sizes{{1, 1},  {2, 1},   {1, 2},   {2, 2},   {3, 3},
                          {33, 5}, {64, 64}, {641, 7}, {5, 131}, {544, 70}};
  for (int i = 0; i < 20; ++i) sizes.push_back(random.size(100));
  return sizes;
}

Packing make_random_packing(Random& random) {
  if (random.between(0, 2) == 0) return {};
  const int unit = random.between(0, 1) ? 1 : 16;
  return {unit * random.between(0, 8), unit * random.between(0, 8), random.between(0, 1) == 0,
          random.between(0, 5) == 0};
}

Environment::Environment(const char* name, const char* value) : name_(name) {
  if (const char* previous = g_getenv(name)) previous_ = previous;
  g_setenv(name, value, TRUE);
}

Environment::~Environment() {
  if (previous_) {
    g_setenv(name_, previous_->c_str(), TRUE);
  } else {
    g_unsetenv(name_);
  }
}

bool device_has_own_memory() {
  const Ref context(gst_cl_context_new(nullptr, nullptr));
  cl_bool unified = CL_FALSE;
  clGetDeviceInfo(gst_cl_context_get_device(context.get()), CL_DEVICE_HOST_UNIFIED_MEMORY,
                  sizeof(unified), &unified, nullptr);
  return !unified || g_strcmp0(g_getenv("GST_CL_HOST_MEMORY"), "copy") == 0;
}

std::optional<std::string> find_shared_file(const std::string& name) {
  const char* data_directory = g_getenv("CLFILTERS_TEST_DATA");
  std::string path = std::string(data_directory ? data_directory : "../shared/data") + "/" + name;
  if (g_file_test(path.c_str(), G_FILE_TEST_EXISTS)) return path;
  skip_test(SkipKind::kAbsentData, path + " does not exist");
  return {};
}

}  // namespace gstcl::test
