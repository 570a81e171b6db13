// Check, with tests that register themselves. Each file is a suite.
#pragma once

#include <gst/check/gstcheck.h>
// It would replace the member function of C++ streams.
#undef fail

#include "tests/reference/element_cases.hpp"
#include "tests/support/element_harness.hpp"

namespace gstcl::test {

bool register_test(const char* file, const char* name, TFun function);

#define TEST(name)                                                        \
  void name(int);                                                         \
  const bool name##_is_registered = register_test(__FILE__, #name, name); \
  void name(int)

enum class SkipKind : int { kAbsentData, kLongRun, kMissingDependency, kEnvironment };

// Reports the test as skipped, unless it fails later; the caller returns. Fails the test if
// CLFILTERS_EXPECTED_SKIPS is set and does not list `kind`.
void skip_test(SkipKind kind, const std::string& reason);

// `context` is printed if the test fails.
void note_context(const std::string& context);
void fail_at(const char* file, int line, const std::string& message);

#define CHECK_THAT(condition, ...) ((condition) ? void() : fail_at(__FILE__, __LINE__, __VA_ARGS__))

#define CHECK(...) CHECK_THAT(static_cast<bool>(__VA_ARGS__), #__VA_ARGS__)

#define CHECK_NO_ERROR(...)                           \
  do {                                                \
    const std::string checked_text_ = __VA_ARGS__;    \
    CHECK_THAT(checked_text_.empty(), checked_text_); \
  } while (false)

#define CHECK_EQUAL(actual, expected)                                                 \
  do {                                                                                \
    const std::array values_{static_cast<long>(actual), static_cast<long>(expected)}; \
    CHECK_THAT(values_[0] == values_[1],                                              \
               format_string("%s is %ld, not %ld", #actual, values_[0], values_[1])); \
  } while (false)

#define CHECK_PICTURE(actual, ...) CHECK_NO_ERROR(find_mismatch(actual, __VA_ARGS__).value_or(""))

#define CHECK_MENTIONS(message, part)                             \
  do {                                                            \
    const std::string checked_text_ = std::string() + (message);  \
    CHECK_THAT(checked_text_.find(part) != std::string::npos,     \
               "'" + checked_text_ + "' lacks '" + (part) + "'"); \
  } while (false)

// A CPU takes seconds to build each kernel in the GPU's schedule, so it tries fewer formats.
inline bool uses_gpu_schedule() { return g_strcmp0(g_getenv("GST_CL_SCHEDULE"), "gpu") == 0; }

// One format of each kind of plane. The other RGB orders differ only where color matters.
inline const auto kPlaneFormats =
    uses_gpu_schedule()
        ? std::vector{GST_VIDEO_FORMAT_RGBA, GST_VIDEO_FORMAT_NV12, GST_VIDEO_FORMAT_GRAY16_LE}
        : std::vector{GST_VIDEO_FORMAT_GRAY8,     GST_VIDEO_FORMAT_RGBA,
                      GST_VIDEO_FORMAT_NV12,      GST_VIDEO_FORMAT_I420,
                      GST_VIDEO_FORMAT_P010_10LE, GST_VIDEO_FORMAT_GRAY16_LE,
                      GST_VIDEO_FORMAT_RGBA64_LE};
inline constexpr std::array kRgbOrders{
    GST_VIDEO_FORMAT_RGBA, GST_VIDEO_FORMAT_BGRA, GST_VIDEO_FORMAT_ARGB, GST_VIDEO_FORMAT_ABGR,
    GST_VIDEO_FORMAT_RGBx, GST_VIDEO_FORMAT_BGRx, GST_VIDEO_FORMAT_xRGB, GST_VIDEO_FORMAT_xBGR};

// Without a GPU, "copy" runs the code paths of a device with its own memory.
inline constexpr std::array kHostMemoryModes{"share", "copy"};

// Iterates over get_test_cases(), and calls note_context() with each factory name.
inline auto each_test_case() {
  struct Iterator {
    const ElementTestCase& operator*() const {
      note_context(get_test_cases()[index].factory);
      return get_test_cases()[index];
    }
    void operator++() { ++index; }
    bool operator!=(const Iterator& other) const { return index != other.index; }
    Iterator begin() const { return *this; }
    Iterator end() const { return {get_test_cases().size()}; }

    size_t index = 0;
  };
  return Iterator();
}

inline bool is_long_run() { return g_getenv("CLFILTERS_TEST_LONG") != nullptr; }

// Edge cases first, then random ones.
std::vector<Size> make_test_sizes(Random& random);
// Levels for cllut's `table`.
std::vector<int> make_random_table(size_t channels, Random& random);
Packing make_random_packing(Random& random);

// Sets an environment variable for one test.
class Environment : Immovable {
 public:
  Environment(const char* name, const char* value);
  ~Environment();

 private:
  const char* name_;
  std::optional<std::string> previous_;
};

// Whether frames are copied to and from the default device.
bool device_has_own_memory();

// A file under ../shared/data. If it is absent, calls skip_test().
std::optional<std::string> find_shared_file(const std::string& name);

}  // namespace gstcl::test
