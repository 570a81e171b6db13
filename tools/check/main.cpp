// gst-cl-check: tests the elements on this machine's OpenCL devices, and prints a report.
#include <glib/gstdio.h>
#include <sys/utsname.h>

#include <algorithm>
#include <clocale>

#include "gst/cl/device/device_profile.hpp"
#include "gst/cl/device/device_selection.hpp"
#include "tools/check/device_check.hpp"
#include "tools/check/picture.hpp"

namespace gstcl::check {
namespace {

constexpr int kExitFailure = 1;
constexpr int kExitUsage = 2;

// Each output channel depends on all three inputs.
constexpr const char* kCube =
    "LUT_3D_SIZE 2\n0.1 0 0\n0.9 0.2 0.1\n0.2 0.8 0\n1 0.9 0.3\n"
    "0 0.1 0.7\n0.7 0 1\n0.1 1 0.8\n1 0.9 1\n";

Status print_system() {
  const Ref plugin(gst_plugin_load_by_name("clfilters"));
  if (!plugin) {
    return make_failure(
        "GStreamer cannot load the plugin clfilters. Add its directory to GST_PLUGIN_PATH.");
  }
  g_autofree char* gstreamer_version = gst_version_string();
  g_autofree char* distribution = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
  utsname system{};
  uname(&system);
  g_print("gst-clfilters %s, %s\n%s, %s %s, %s\n", gst_plugin_get_version(plugin.get()),
          gstreamer_version, distribution ?: "Unknown distribution", system.sysname, system.release,
          system.machine);
  g_auto(GStrv) environment = g_get_environ();
  for (char** entry = environment; *entry; ++entry) {
    for (const char* prefix : {"GST_CL_", "GST_GL_", "POCL_", "RUSTICL_"}) {
      if (g_str_has_prefix(*entry, prefix)) g_print("%s\n", *entry);
    }
  }
  return {};
}

void print_device(const cl::Device& device, size_t index) {
  constexpr std::array kHostMemoryNames{"separate", "shared", "mapped"};
  const DeviceProfile profile = DeviceProfile::query(device);
  g_print("\nDevice %zu: %s\n  Driver: %s\n  Tuning table: %s\n  Host memory: %s\n", index,
          profile.device_name.c_str(), profile.driver_version.c_str(), profile.tuning.name,
          kHostMemoryNames.at(std::to_underlying(profile.host_memory)));
  g_print("  Limits: work-group %zu (%zu by %zu), local memory %zu KiB, allocation %zu MiB\n",
          profile.max_group_size, profile.max_group_dimensions[0], profile.max_group_dimensions[1],
          profile.local_memory_size >> 10, profile.max_allocation_size >> 20);
}

Result<std::string> write_temporary_cube() {
  g_autofree char* path = nullptr;
  TRY(call_with_gerror([&](GError** error) {
    const int fd = g_file_open_tmp("gst-cl-check-XXXXXX.cube", &path, error);
    if (fd >= 0 && g_close(fd, error)) g_file_set_contents(path, kCube, -1, error);
  }));
  return path;
}

// A null `selector` checks every device.
Result<Totals> check_devices(const char* selector, Options options) {
  TRY(print_system());
  const std::vector<cl::Device> selected = TRY(find_devices(selector ?: "auto"));
  const std::vector<cl::Device> devices = list_usable_devices();
  for (size_t i = 0; i < devices.size(); ++i) print_device(devices[i], i);
  options.cube_path = TRY(write_temporary_cube());
  Totals totals;
  for (size_t i = 0; i < devices.size(); ++i) {
    if (selector && devices[i] != selected.front()) continue;
    g_print("\nResults on device %zu\n", i);
    check_device(devices[i], i, options, totals);
  }
  g_unlink(options.cube_path.c_str());
  if (totals.pass_count + totals.failure_count == 0)
    return make_failure("No test ran for --filter='" + options.name_pattern + "'.");
  return totals;
}

int run_command(int argc, char** argv) {
  g_autofree char* selector = nullptr;
  g_autofree char* filter = nullptr;
  gboolean measures_speed = TRUE;
  const auto entries = std::to_array<GOptionEntry>(
      {{"device", 'd', 0, G_OPTION_ARG_STRING, &selector,
        "Test only this device: auto, gpu, cpu, an index, or part of a name", "DEVICE"},
       {"filter", 'f', 0, G_OPTION_ARG_STRING, &filter,
        "Run only the tests whose names match, such as 'cllut*' or '*, GL'", "PATTERN"},
       {"no-timing", 0, G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE, &measures_speed,
        "Do not measure the speed"},
       {}});
  g_autoptr(GOptionContext) parser = g_option_context_new(nullptr);
  g_option_context_set_summary(
      parser,
      "Tests the gst-clfilters elements on each OpenCL device, and prints a report to paste into\n"
      "a bug. The exit status is 1 if a test fails, and 2 if the tests cannot run.");
  g_option_context_add_main_entries(parser, entries.data(), nullptr);
  const auto parse_and_check = [&] -> Result<Totals> {
    TRY(call_with_gerror(
        [&](GError** error) { g_option_context_parse(parser, &argc, &argv, error); }));
    if (argc > 1) return make_failure(format_string("Unexpected argument %s", argv[1]));
    gst_init(nullptr, nullptr);
    return check_devices(selector, {filter ?: "*", measures_speed != FALSE});
  };
  const Result<Totals> totals = parse_and_check();
  if (!totals) {
    g_printerr("gst-cl-check: %s\n", totals.error().message.c_str());
    return kExitUsage;
  }
  g_print("\n%d passed, %d failed\n", totals->pass_count, totals->failure_count);
  return totals->failure_count > 0 ? kExitFailure : 0;
}

}  // namespace
}  // namespace gstcl::check

int main(int argc, char** argv) {
  // GLib converts arguments and output by the locale's character set.
  std::setlocale(LC_CTYPE, "");
  return gstcl::check::run_command(argc, argv);
}
