// Device selection, context sharing, the program cache and the process environment.
#include <gio/gio.h>
#include <gst/cl/gstcl.h>
#include <sys/resource.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <numeric>
#include <thread>

#include "gst/cl/device/submission_serializer.hpp"
#include "tests/check/check.hpp"
#include "tests/layer/layer.hpp"
#include "tests/reference/spatial.hpp"
#include "tests/support/pipeline.hpp"
#include "tests/support/process.hpp"

namespace gstcl::test {
namespace {

std::string get_device_name(GstElement* element) {
  g_autofree char* name = nullptr;
  g_object_get(element, "device-name", &name, nullptr);
  return name ? name : "";
}

GstCLContext* get_sample_context(const Ref<GstSample>& sample) {
  return gst_cl_memory_get_context(gst_buffer_peek_memory(gst_sample_get_buffer(sample.get()), 0));
}

constexpr const char* kTwoStreams =
    "videotestsrc ! clpyrdown ! appsink name=a max-buffers=1 "
    "videotestsrc ! clfedresize ! appsink name=b max-buffers=1";

constexpr const char* kOneFrame =
    "videotestsrc num-buffers=1 ! video/x-raw,format=GRAY8 ! clpyrdown ! fakesink";

// Runs kOneFrame in a new process. `prefix` continues the arguments of `env`. Not for errors of the
// streaming thread: gst-launch-1.0 hangs if one arrives before its main loop runs.
Outcome launch_pipeline(const std::string& prefix) {
  return run_command("env -u POCL_CACHE_DIR -u XDG_CACHE_HOME GST_CL_SCHEDULE=baseline " + prefix +
                     " gst-launch-1.0 " + kOneFrame);
}

TEST(test_submission_runs_once_and_exclusively) {
  SubmissionSerializer serializer;
  int total = 0;
  std::atomic<int> delegated_count = 0;
  const auto submit_requests = [&] {
    const auto caller = std::this_thread::get_id();
    for (int i = 0, own_count = 0; i < 50 || delegated_count == 0; ++i) {
      serializer.submit(&own_count, [&] {
        const int before = total;
        g_usleep(300);
        CHECK_EQUAL(total++, before);
        ++own_count;
        delegated_count += std::this_thread::get_id() != caller;
      });
      CHECK_EQUAL(own_count, i + 1);
    }
  };
  std::array<std::jthread, 8> threads;
  for (std::jthread& thread : threads) thread = std::jthread(submit_requests);
}

TEST(test_submission_is_fair_to_busy_streams) {
  SubmissionSerializer serializer;
  std::array<std::atomic<int>, 6> completed_counts{};
  const auto are_all_complete = [&] {
    return std::ranges::all_of(completed_counts, [](const auto& count) { return count >= 2000; });
  };
  int total = 0;
  const auto work = [&] {
    ++total;
    g_usleep(1);
  };
  {
    std::vector<std::jthread> threads;
    threads.reserve(completed_counts.size());
    for (size_t i = 0; i < completed_counts.size(); ++i) {
      // Two threads to a stream.
      threads.emplace_back([&, i] {
        for (; !are_all_complete(); ++completed_counts.at(i))
          serializer.submit(&completed_counts.at(i / 2), work);
      });
    }
  }
  CHECK_EQUAL(total, std::accumulate(completed_counts.begin(), completed_counts.end(), 0));
}

TEST(test_submission_isolates_pipelines) {
  const Environment schedule("GST_CL_SCHEDULE", "baseline");
  Layer::install().device.gpu_vendor_id = kNvidiaVendorId;
  const Ref program_owner(gst_cl_context_new(nullptr, nullptr));
  std::vector<std::jthread> streams;
  streams.reserve(8);
  for (unsigned seed = 0; seed < 8; ++seed) {
    streams.emplace_back([seed] {
      Random random(seed);
      ElementHarness harness("clpyrdown ! clpyrdown");
      for (int i = 0; i < 40; ++i) {
        const Picture input = noise(GST_VIDEO_FORMAT_GRAY8, {64, 48}, random);
        CHECK(harness.filter(input) == gaussian_level(input, 2));
      }
    });
  }
}

TEST(test_unlinked_elements_share_context) {
  const Pipeline pipeline(kTwoStreams);
  pipeline.play();
  CHECK(get_sample_context(pipeline.pull("a")) == get_sample_context(pipeline.pull("b")));
}

TEST(test_kernel_lookup_during_resource_registration) {
  ElementHarness harness("clpyrdown");
  // GLib registers all resources at the first use of any. These make that slow.
  static std::vector<GStaticResource> others(500'000);
  for (GStaticResource& other : others) g_static_resource_init(&other);
  const std::jthread first_user([] { g_static_resource_get_resource(others.data()); });
  g_usleep(10'000);
  CHECK(harness.filter(Picture(GST_VIDEO_FORMAT_GRAY8, {8, 8})).size().width == 4);
}

void check_application_context_is_used(cl_device_id device) {
  cl_context handle = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  const Ref context(gst_cl_context_new_wrapped(handle, device, nullptr));
  clReleaseContext(handle);
  const Ref gst_context(gst_context_new(GST_CL_CONTEXT_TYPE, TRUE));
  gst_context_set_cl_context(gst_context.get(), context.get());
  const Pipeline pipeline(kTwoStreams);
  gst_element_set_context(pipeline.get(), gst_context.get());
  for (int start = 0; start < 2; ++start) {
    pipeline.play();
    CHECK(gst_cl_context_get_handle(get_sample_context(pipeline.pull("a"))) == handle);
    gst_element_set_state(pipeline.get(), GST_STATE_NULL);
  }
}

TEST(test_application_context_is_used) {
  const Ref context(gst_cl_context_new(nullptr, nullptr));
  check_application_context_is_used(gst_cl_context_get_device(context.get()));
}

TEST(test_application_context_on_sub_device_is_used) {
  cl_device_id parent = gst_cl_context_get_device(Ref(gst_cl_context_new(nullptr, nullptr)).get());
  const std::array<cl_device_partition_property, 4> partition{
      CL_DEVICE_PARTITION_BY_COUNTS, 1, CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  cl_device_id sub_device = nullptr;
  if (clCreateSubDevices(parent, partition.data(), 1, &sub_device, nullptr) != CL_SUCCESS) {
    return skip_test(SkipKind::kEnvironment, "The device cannot be partitioned");
  }
  check_application_context_is_used(sub_device);
  clReleaseDevice(sub_device);
}

TEST(test_application_signal_handlers_still_run) {
  static std::atomic<int> last_signal = 0;
  constexpr std::array kSignals{SIGUSR1, SIGUSR2, SIGHUP, SIGINT};
  for (const int number : kSignals) std::signal(number, [](int raised) { last_signal = raised; });
  CHECK_NO_ERROR(Pipeline(kOneFrame).run());
  for (const int number : kSignals) {
    std::raise(number);
    CHECK_EQUAL(last_signal, number);
  }
}

TEST(test_device_selection_by_index_or_substring) {
  const std::string name = get_device_name(ElementHarness("cllut device=0").element());
  CHECK(name.size() > 6);
  g_autofree char* part = g_ascii_strup(name.substr(1, 5).c_str(), -1);
  CHECK(get_device_name(ElementHarness(format_string("cllut device=\"%s\"", part)).element()) ==
        name);
}

TEST(test_unknown_device_error_lists_devices) {
  const std::string known = get_device_name(ElementHarness("cllut").element());
  for (const char* device : {"no-such-%s-device", "99"}) {
    const std::string error =
        Pipeline(format_string("videotestsrc ! cllut device=%s ! fakesink", device)).run();
    CHECK_MENTIONS(error, format_string("matches '%s'", device));
    CHECK_MENTIONS(error, known);
  }
  const Environment selector("GST_CL_DEVICE", "absent");
  CHECK_MENTIONS(Pipeline("videotestsrc ! cllut ! fakesink").run(), "matches 'absent'");
}

TEST(test_missing_driver_error_names_package) {
  const TemporaryDirectory empty;
  const Environment vendors("OCL_ICD_VENDORS", empty.path().c_str());
  CHECK(run_command("gst-inspect-1.0 clbilateral").succeeded);
  const Outcome outcome = run_command("gst-launch-1.0 videotestsrc ! clbilateral ! fakesink");
  CHECK(!outcome.succeeded);
  CHECK_MENTIONS(outcome.output, "pocl-opencl-icd");
}

TEST(test_unwritable_home_runs_or_names_cache_directory) {
  const TemporaryDirectory directory;
  // Unlike a read-only directory, a file also prevents root from writing.
  const std::string home = directory.write("home", "");
  const Outcome outcome = launch_pipeline("HOME=" + home);
  if (outcome.succeeded) return;
  CHECK_MENTIONS(outcome.output, home + "/.cache");
  CHECK_MENTIONS(outcome.output, "Set XDG_CACHE_HOME");
}

// Call before this process first uses the cache.
void use_cache_directory(const TemporaryDirectory& directory) {
  g_setenv("XDG_CACHE_HOME", directory.path().c_str(), TRUE);
  g_unsetenv("POCL_CACHE_DIR");
  g_setenv("GST_CL_SCHEDULE", "baseline", TRUE);
}

// Writes beyond RLIMIT_FSIZE fail as they do on a full disk. The test fails if the process ends.
void check_full_disk(rlim_t max_file_size) {
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit original{};
  getrlimit(RLIMIT_FSIZE, &original);
  const rlimit lowered{max_file_size, original.rlim_max};
  CHECK_EQUAL(setrlimit(RLIMIT_FSIZE, &lowered), 0);
  const std::string error = Pipeline(kOneFrame).run();
  setrlimit(RLIMIT_FSIZE, &original);
  g_print("%s\n", error.c_str());
  if (!error.empty()) CHECK_MENTIONS(error, "kernel");
}

TEST(test_full_disk_during_compile_runs_or_posts_error) {
  const TemporaryDirectory directory;
  use_cache_directory(directory);
  // The request to the compiler process fits the second limit, but LLVM's files do not.
  for (const rlim_t max_file_size : {4 << 10, 256 << 10}) check_full_disk(max_file_size);
}

TEST(test_full_disk_with_cached_program_runs_or_posts_error) {
  const TemporaryDirectory directory;
  CHECK(launch_pipeline("XDG_CACHE_HOME=" + directory.path().string()).succeeded);
  std::filesystem::remove_all(directory.path() / "pocl");
  use_cache_directory(directory);
  check_full_disk(4 << 10);
}

TEST(test_bus_error_has_caller_location) {
  const Outcome outcome = launch_pipeline("GST_CL_DEVICE=absent");
  CHECK_MENTIONS(outcome.output, "device_selection.cpp(");
  CHECK_MENTIONS(outcome.output, "find_devices");
}

TEST(test_compiler_log_is_in_debug_text) {
  const TemporaryDirectory directory;
  use_cache_directory(directory);
  const Environment flags("POCL_EXTRA_BUILD_FLAGS", "-Dsrc0_BYTES=undeclared_name");
  const Pipeline pipeline(kOneFrame);
  pipeline.play();
  const Ref message(
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline.get()), GST_CLOCK_TIME_NONE,
                                 static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR)));
  if (message->type == GST_MESSAGE_EOS) {
    return skip_test(SkipKind::kEnvironment, "The driver is not PoCL");
  }
  g_autofree char* debug_text = nullptr;
  gst_message_parse_error(message.get(), nullptr, &debug_text);
  CHECK_MENTIONS(debug_text, "undeclared_name");
  CHECK_MENTIONS(get_message_text(message.get()), "build the kernel 'pyrdown_baseline'");
  CHECK(!get_message_text(message.get()).contains("undeclared_name"));
}

TEST(test_program_cache_permissions_eviction_and_corruption) {
  namespace fs = std::filesystem;
  const TemporaryDirectory directory;
  const Environment cache("XDG_CACHE_HOME", directory.path().c_str());
  const Environment debug("GST_DEBUG", "clprogram:5");
  // Each element then has one program, and builds no other in the background.
  const Environment schedule("GST_CL_SCHEDULE", "baseline");
  const auto run_and_detect_compile = [] {
    const Outcome outcome = run_command(
        "gst-launch-1.0 videotestsrc num-buffers=1 ! video/x-raw,format=GRAY8 ! clpyrdown ! "
        "clpyrup ! fakesink");
    CHECK(outcome.succeeded);
    return outcome.output.contains("compiled ");
  };
  CHECK(run_and_detect_compile());
  CHECK(!run_and_detect_compile());
  const fs::path cache_directory = directory.path() / "gst-clfilters";
  CHECK(fs::status(cache_directory).permissions() == fs::perms::owner_all);
  for (const auto& file : fs::directory_iterator(cache_directory))
    fs::resize_file(file, file.file_size() / 2);
  CHECK(run_and_detect_compile());
  CHECK(!run_and_detect_compile());
  // The file is intact, but belongs to another program.
  const std::vector<fs::path> files(fs::directory_iterator(cache_directory), {});
  fs::copy_file(files.at(0), files.at(1), fs::copy_options::overwrite_existing);
  CHECK(run_and_detect_compile());
  fs::remove_all(cache_directory);
  std::jthread concurrent_run(run_and_detect_compile);
  run_and_detect_compile();
  concurrent_run.join();
  CHECK(!run_and_detect_compile());
  const fs::path stale = directory.write("gst-clfilters/stale", "");
  fs::resize_file(stale, 200 << 20);
  fs::last_write_time(stale, fs::last_write_time(stale) - std::chrono::hours(1));
  fs::remove(files[0]);
  CHECK(run_and_detect_compile());
  CHECK(!fs::exists(stale));
  // Unlike a read-only directory, a file also prevents root from writing.
  fs::remove_all(cache_directory);
  CHECK(g_file_set_contents(cache_directory.c_str(), "not a directory", -1, nullptr));
  CHECK(run_and_detect_compile());
}

}  // namespace
}  // namespace gstcl::test
