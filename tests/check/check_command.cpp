// The installed command gst-cl-check.
#include "tests/check/check.hpp"
#include "tests/support/process.hpp"

namespace gstcl::test {
namespace {

Outcome run_check_command(const std::string& arguments) {
  return run_command(std::string(g_getenv("CLFILTERS_CHECK_COMMAND")) + " " + arguments);
}

TEST(test_check_command_tests_each_memory_route) {
  const Outcome outcome = run_check_command("--device=auto --filter='clpyrdown, RGBA, *'");
  CHECK_THAT(outcome.succeeded, outcome.output);
  CHECK_MENTIONS(outcome.output, "Tuning table: ");
  CHECK_MENTIONS(outcome.output, "ok, gl-route ");
  CHECK_MENTIONS(outcome.output, "3 passed, 0 failed");
}

TEST(test_check_command_detects_wrong_pixels) {
  // The wrong program must not reach the user's cache.
  const TemporaryDirectory cache_directory;
  const Environment cache("XDG_CACHE_HOME", cache_directory.path().c_str());
  // Only the tuned kernel reads this macro, which makes it replicate the border.
  const Environment flags("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable -DBORDER_RULE=1");
  const Outcome outcome =
      run_check_command("--device=cpu --filter='clbilateral diameter=3, RGBA, system'");
  CHECK_THAT(!outcome.succeeded, outcome.output);
  CHECK_MENTIONS(outcome.output, "but the baseline kernel gives");
  CHECK_MENTIONS(outcome.output, "0 passed, 1 failed");
}

TEST(test_check_command_rejects_invalid_arguments) {
  for (const char* arguments : {"--device=no-such-name", "--filter=no-such-name", "no-such-name"}) {
    const Outcome outcome = run_check_command(arguments);
    CHECK(!outcome.succeeded);
    CHECK_MENTIONS(outcome.output, "no-such-name");
  }
}

}  // namespace
}  // namespace gstcl::test
