// Runs each test in a child process, and reports the results in TAP on standard output.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "tests/check/check.hpp"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
// GLib never frees the quark tables that it replaces, and allocates the first before main().
__attribute__((section(".preinit_array"), used)) static const auto ignore_start = __lsan_disable;
// Suppressions cannot match the stack frames of a driver that was unloaded.
extern "C" int dlclose(void* /*library*/) { return 0; }
#endif

namespace gstcl::test {
namespace {

struct Test {
  std::string suite;
  const char* name;
  TFun function;
};

std::vector<Test>& get_tests() {
  static std::vector<Test> tests;
  return tests;
}

// In the order of SkipKind.
constexpr std::array kSkipKindNames{"absent-data", "long-run", "missing-dependency", "environment"};

// Written by the child process and read by the runner. Empty unless the test was skipped.
using SkipMessage = std::array<char, 1024>;
SkipMessage* skip_message = nullptr;

// The items of a comma-separated environment variable.
std::vector<std::string> get_list_variable(const char* name) {
  const char* value = g_getenv(name);
  return std::string_view(value ? value : "") | std::views::split(',') |
         std::ranges::to<std::vector<std::string>>();
}

// Each suite runs as a separate process with the same GST_CHECKS, so patterns match across suites.
std::optional<std::string> find_selection_error(const std::vector<std::string>& suites) {
  for (const std::string& suite : suites) {
    if (!std::ranges::contains(get_tests(), suite, &Test::suite)) {
      return "The suite '" + suite + "' has no tests";
    }
  }
  for (const std::string& pattern : get_list_variable("GST_CHECKS")) {
    const auto matches = [&](const Test& test) {
      return g_pattern_match_simple(pattern.c_str(), test.name);
    };
    if (std::ranges::none_of(get_tests(), matches)) {
      return "The GST_CHECKS pattern '" + pattern + "' matches no test";
    }
  }
  return {};
}

// Returns the failure message, if the test fails.
std::optional<std::string> run_test(const Test& test) {
  Suite* suite = suite_create(test.suite.c_str());
  TCase* test_case = tcase_create(test.suite.c_str());
  // With a cold cache, the timeout includes compiling kernels.
  tcase_set_timeout(test_case, is_long_run() ? 7200 : 300);
  _tcase_add_test(test_case, test.function, test.name, 0, 0, 0, 1);
  suite_add_tcase(suite, test_case);
  SRunner* runner = srunner_create(suite);
  srunner_run_all(runner, CK_SILENT);
  std::optional<std::string> failure;
  if (srunner_ntests_run(runner) != 1) {
    failure = "Check did not run the test; unset CK_RUN_CASE and CK_RUN_SUITE";
  } else if (srunner_ntests_failed(runner) > 0) {
    g_autofree TestResult** results = srunner_failures(runner);
    failure = format_string("%s:%d: %s", tr_lfile(*results), tr_lno(*results), tr_msg(*results));
  }
  srunner_free(runner);
  return failure;
}

bool run_suites(const std::vector<std::string>& suites, int tap_fd) {
  if (const auto error = find_selection_error(suites)) {
    g_printerr("%s\n", error->c_str());
    dprintf(tap_fd, "Bail out! %s\n", error->c_str());
    return false;
  }
  std::vector<Test> selected = get_tests();
  std::erase_if(selected, [&](const Test& test) {
    return (!suites.empty() && !std::ranges::contains(suites, test.suite)) ||
           !_gst_check_run_test_func(test.name);
  });
  dprintf(tap_fd, "1..%zu\n", selected.size());
  bool all_passed = true;
  for (const auto& [index, test] : std::views::enumerate(selected)) {
    skip_message->front() = 0;
    const auto failure = run_test(test);
    if (failure) g_printerr("%s failed: %s\n", test.name, failure->c_str());
    const bool is_skipped = !failure && skip_message->front() != 0;
    dprintf(tap_fd, "%s %td %s%s%s\n", failure ? "not ok" : "ok", index + 1, test.name,
            is_skipped ? " # SKIP " : "", is_skipped ? skip_message->data() : "");
    all_passed = all_passed && !failure;
  }
  return all_passed;
}

}  // namespace

bool register_test(const char* file, const char* name, TFun function) {
  get_tests().emplace_back(std::filesystem::path(file).stem(), name, function);
  return true;
}

void skip_test(SkipKind kind, const std::string& reason) {
  constexpr const char* kVariable = "CLFILTERS_EXPECTED_SKIPS";
  const std::string kind_name = kSkipKindNames.at(std::to_underlying(kind));
  std::string message = kind_name + ": " + reason;
  CHECK_THAT(!g_getenv(kVariable) || std::ranges::contains(get_list_variable(kVariable), kind_name),
             format_string("%s does not list this skip: %s", kVariable, message.c_str()));
  std::ranges::replace(message, '\n', ' ');
  g_strlcpy(skip_message->data(), message.c_str(), skip_message->size());
}

}  // namespace gstcl::test

// The arguments name the suites to run; without any, all run. GST_CHECKS selects tests by name.
int main(int argc, char** argv) {
  using namespace gstcl::test;
  // Output of tests and drivers goes to standard error, where it cannot be parsed as TAP.
  const int tap_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  skip_message = static_cast<SkipMessage*>(mmap(
      nullptr, sizeof(SkipMessage), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  gst_check_init(&argc, &argv);
#ifdef __SANITIZE_ADDRESS__
  __lsan_enable();
#endif
  return run_suites({argv + 1, argv + argc}, tap_fd) ? 0 : 1;
}
