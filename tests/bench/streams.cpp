#include "tests/bench/streams.hpp"

#include <atomic>
#include <barrier>
#include <chrono>
#include <thread>

#include "tests/bench/ours.hpp"
#include "tests/reference/element_cases.hpp"
#include "tests/support/pipeline.hpp"
#include "tests/support/process.hpp"

namespace gstcl::bench {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr auto kPeriod = 33'333us;
constexpr size_t kSlots = 3;
constexpr size_t kMaxStreamCount = 512;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

// Each has its own thread and context, as separate pipelines have.
class Streams {
 public:
  explicit Streams(const Workload& workload) : workload_(workload) {}

  double measure_frame_rate(size_t count) {
    std::atomic<size_t> frames = 0;
    const Clock::duration elapsed = run_concurrently(count, [&](size_t i, Clock::time_point start) {
      size_t frame = 0;
      std::this_thread::sleep_until(start);
      while (Clock::now() < start + 1s) runners_[i]->submit(frame++ % kSlots);
      runners_[i]->finish();
      frames += frame;
    });
    return static_cast<double>(frames) / std::chrono::duration<double>(elapsed).count();
  }

  // A live source drops a frame if the last is still being pushed. In every 16th stream the final
  // one must also finish in time, so no backlog hides on the device.
  bool runs_without_drops(size_t count) {
    std::atomic<bool> drops = false;
    run_concurrently(count, [&](size_t i, Clock::time_point start) {
      for (int frame = 0; frame < 60 && !drops; ++frame) {
        const auto due =
            start + frame * kPeriod + static_cast<int>(i) * kPeriod / static_cast<int>(count);
        std::this_thread::sleep_until(due);
        runners_[i]->submit(frame % kSlots);
        if (frame == 59 && (count - 1 - i) % 16 == 0) runners_[i]->finish();
        if (Clock::now() > due + kPeriod) drops = true;
      }
    });
    return !drops;
  }

  void add_streams(size_t count) {
    const size_t first = runners_.size();
    runners_.resize(std::max(count, first));
    run_in_parallel(first, count, [&](size_t i) {
      runners_[i] = make_ours(workload_, Ref(gst_cl_context_new(nullptr, nullptr)).get());
      for (size_t frame = 0; frame < 4 * kSlots; ++frame) runners_[i]->submit(frame % kSlots);
      runners_[i]->finish();
    });
  }

 private:
  // Gives the time from the common start until the last is done. A thread's first call and its exit
  // take the driver milliseconds, so both are excluded.
  Clock::duration run_concurrently(size_t count,
                                   const std::function<void(size_t, Clock::time_point)>& work) {
    add_streams(count);
    std::vector<Clock::time_point> barrier_times;
    std::barrier barrier(static_cast<std::ptrdiff_t>(count),
                         [&]() noexcept { barrier_times.push_back(Clock::now()); });
    constexpr auto kWakeUpDelay = 50ms;
    run_in_parallel(0, count, [&](size_t i) {
      runners_[i]->submit(0);
      runners_[i]->finish();
      barrier.arrive_and_wait();
      work(i, barrier_times[0] + kWakeUpDelay);
      barrier.arrive_and_wait();
    });
    return barrier_times[1] - barrier_times[0] - kWakeUpDelay;
  }

  static void run_in_parallel(size_t first, size_t end, const std::function<void(size_t)>& work) {
    std::vector<std::jthread> threads;
    for (size_t i = first; i < end; ++i) threads.emplace_back(work, i);
  }

  const Workload& workload_;
  std::vector<std::unique_ptr<CheckedRunner>> runners_;
};

// In MiB: the process's, and NVIDIA's count for the GPU or else 0.
std::array<double, 2> get_memory_usage() {
  const std::string gpu =
      test::run_command("nvidia-smi --query-gpu=memory.used --format=csv,noheader").output;
  return {static_cast<double>(test::get_resident_bytes()) / (1 << 20),
          g_ascii_strtod(gpu.c_str(), nullptr)};
}

void print_streams(const Workload& workload, const char* where) {
  Streams streams(workload);
  streams.add_streams(1);
  const auto before = get_memory_usage();
  streams.add_streams(16);
  const auto after = get_memory_usage();
  // CPU speed varies over time, so the two measurements alternate.
  constexpr int kRounds = 3;
  double alone = 0;
  double together = 0;
  for (int round = 0; round < kRounds; ++round) {
    alone += streams.measure_frame_rate(1) / kRounds;
    together += streams.measure_frame_rate(16) / kRounds;
  }
  // Each step down is 10%.
  auto count = std::min(static_cast<size_t>(together / 30), kMaxStreamCount);
  while (count > 0 && !streams.runs_without_drops(count)) count = count * 9 / 10;
  g_print(
      "%s: %zu%s streams with no drop, each with %.0f MiB on the host and %.0f MiB on the GPU. One "
      "alone does %.0f frames a second, and 16 together %.0f (%.0f%%)\n",
      where, count, count == kMaxStreamCount ? " or more" : "", (after[0] - before[0]) / 15,
      (after[1] - before[1]) / 15, alone, together, 100 * together / alone);
}

double measure_first_frame(const std::string& filters, GstCLContext* shared = nullptr) {
  const auto start = Clock::now();
  const test::Pipeline pipeline(
      "videotestsrc pattern=black num-buffers=1 ! video/x-raw,format=NV12,width=1920,height=1080 "
      "! " +
      filters + " ! appsink name=sink");
  if (shared) {
    // A new wrapper has no programs, so each pipeline loads all of its own.
    const Ref own(gst_cl_context_new_wrapped(gst_cl_context_get_handle(shared),
                                             gst_cl_context_get_device(shared), nullptr));
    gst_element_set_context(pipeline.get(), Ref(gst_cl_context_to_gst_context(own.get())).get());
  }
  pipeline.play();
  guint8 first = 0;
  gst_buffer_extract(gst_sample_get_buffer(pipeline.pull("sink").get()), 0, &first, 1);
  return milliseconds_since(start);
}

}  // namespace

void run_streams() {
  const Ref context(gst_cl_context_new(nullptr, nullptr));
  test::Random random(1);
  const Picture input = test::scene(GST_VIDEO_FORMAT_NV12, {1920, 1080}, random);
  cube_file(33);
  g_print("1080p30 NV12 through bilateral, a 33-cube and half size, on %s\n",
          gst_cl_context_get_device_name(context.get()));
  for (const auto& [memory, where] :
       {std::pair{Memory::kSystem, "System memory"}, {Memory::kDevice, "Device memory"}}) {
    print_streams({{{Operation::kBilateral, 5}, {Operation::kCube, 33}, {Operation::kResize, 50}},
                   memory,
                   input,
                   true,
                   kSlots},
                  where);
  }
}

void run_start_up() {
  measure_first_frame("identity");
  const double unfiltered = measure_first_frame("identity");
  const auto start = Clock::now();
  const Ref context(gst_cl_context_new(nullptr, nullptr));
  g_print(
      "Milliseconds to the first 1080p NV12 frame, beyond a pipeline without filters\nthe driver's "
      "own start: %.0f\n",
      milliseconds_since(start));
  const auto print = [&](const char* name, const std::string& filters) {
    g_print("%s: %.0f\n", name, measure_first_frame(filters, context.get()) - unfiltered);
  };
  print("four filters", "clbilateral ! cllut preset=sepia ! clpyrdown ! clfedresize");
  for (const test::ElementTestCase& test_case : test::get_test_cases())
    print(test_case.factory, test_case.description());
}

}  // namespace gstcl::bench
