#include "gst/cl/program/program_store.hpp"

#include <algorithm>

#include "gst/cl/program/compiler_process.hpp"
#include "gst/support/log.hpp"

#define GST_CAT_DEFAULT gstcl::get_program_log()

namespace gstcl {
namespace {

constexpr std::chrono::milliseconds kBackgroundDelay{500};
// At least two, so that a background build never delays an urgent one.
constexpr guint kMinThreadCount = 2;
constexpr guint kMaxThreadCount = 8;

}  // namespace

ProgramRef ProgramStore::find_program(const KernelVariant& variant) {
  const std::lock_guard lock(mutex_);
  std::weak_ptr<Program>& entry =
      programs_[{variant.source, variant.user_code.get(), variant.options}];
  ProgramRef program = entry.lock();
  if (!program) entry = program = std::make_shared<Program>(variant);
  return program;
}

void ProgramStore::request_build(const ProgramRef& program, Priority priority) {
  if (program->state_ != Program::State::kUnbuilt) return;
  const std::lock_guard lock(mutex_);
  const auto start_time =
      priority == Priority::kUrgent ? Clock::time_point() : Clock::now() + kBackgroundDelay;
  // A controller repeats its requests for every frame.
  const bool is_queued = std::ranges::any_of(requests_, [&](const Request& request) {
    return request.start_time <= start_time && request.program.lock() == program;
  });
  if (is_queued) return;
  requests_.insert(std::ranges::upper_bound(requests_, start_time, {}, &Request::start_time),
                   {program, priority, start_time});
  while (threads_.size() < std::clamp(g_get_num_processors(), kMinThreadCount, kMaxThreadCount)) {
    threads_.emplace_back([this](const std::stop_token& stop) { serve_requests(stop); });
  }
  changed_.notify_all();
}

void ProgramStore::wait_for_build(const ProgramRef& program) {
  request_build(program, Priority::kUrgent);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return program->is_ready() || program->has_failed(); });
}

void ProgramStore::remove_obsolete_programs() {
  // The driver frees them after the lock is released.
  std::vector<ProgramRef> obsolete;
  const std::lock_guard lock(mutex_);
  std::erase_if(ready_programs_, [&](const ProgramRef& program) {
    if (!program->variant.is_obsolete()) return false;
    obsolete.push_back(program);
    return true;
  });
  std::erase_if(programs_, [](const auto& entry) { return entry.second.expired(); });
}

void ProgramStore::serve_requests(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const auto can_start_first = [&] {
    return !requests_.empty() &&
           (requests_[0].priority == Priority::kUrgent || !is_building_in_background_);
  };
  while (changed_.wait(lock, stop, can_start_first) && !stop.stop_requested()) {
    const Request request = requests_[0];
    if (request.start_time > Clock::now()) {
      changed_.wait_until(lock, stop, request.start_time, [&] {
        return requests_.empty() || requests_[0].start_time != request.start_time;
      });
      continue;
    }
    requests_.erase(requests_.begin());
    const ProgramRef program = request.program.lock();
    if (!program || program->state_ != Program::State::kUnbuilt) continue;
    const bool is_background = request.priority == Priority::kBackground;
    is_building_in_background_ |= is_background;
    program->state_ = Program::State::kBuilding;
    lock.unlock();
    remove_obsolete_programs();
    program->result_ = build_program(*program, stop);
    if (!program->result_ && !stop.stop_requested()) {
      const Error& error = program->result_.error();
      GST_WARNING("%s\n%s", error.message.c_str(), error.details.c_str());
    }
    lock.lock();
    if (program->result_) ready_programs_.push_back(program);
    program->state_ = program->result_ ? Program::State::kReady : Program::State::kFailed;
    is_building_in_background_ &= !is_background;
    changed_.notify_all();
  }
}

// A program counts as failed if its kernel does not fit the device.
Result<cl::Program> ProgramStore::build_program(Program& program,
                                                const std::stop_token& stop) const {
  Result<cl::Program> result = load_or_compile(program.variant, stop);
  if (!result && program.variant.user_code && !result.error().details.empty())
    return program.variant.user_code->make_compile_error(result.error().details);
  cl::Program built = TRY(std::move(result));
  const char* name = program.variant.source->get_kernel_name();
  const auto kernel = TRY(create_object<cl::Kernel>("create a kernel", built, name));
  const cl::Device& device = runtime_.device;
  program.max_group_size_ =
      std::max<size_t>(kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device), 1);
  const auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
  const std::string action = format_string("fit the kernel '%s' to the device", name);
  if (required[0] * required[1] > program.max_group_size_) {
    return make_opencl_error(CL_INVALID_WORK_GROUP_SIZE, action.c_str());
  }
  if (kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device) >
      runtime_.profile.local_memory_size) {
    return make_opencl_error(CL_OUT_OF_RESOURCES, action.c_str());
  }
  return built;
}

Result<cl::Program> ProgramStore::load_or_compile(const KernelVariant& variant,
                                                  const std::stop_token& stop) const {
  const DeviceProfile& profile = runtime_.profile;
  const char* name = variant.source->get_kernel_name();
  const BuildRequest request{variant.get_text(), name, variant.options, variant.group_size,
                             variant.argument_sizes};
  // PoCL generates its code a second time for a binary, which only pays off for later runs.
  if (g_strcmp0(g_getenv("GST_CL_PROGRAM_CACHE"), "off") == 0)
    return build_from_source(runtime_, request);
  const std::string cache_key = make_cache_key(profile.device_name + '\n' + profile.driver_version +
                                               '\n' + request.options + '\n' + request.source);
  if (auto binary = load_cached_program(cache_key)) {
    if (auto program = build_from_binary(runtime_, request, *std::move(binary))) {
      GST_DEBUG("loaded %s %s from the cache", name, request.options.c_str());
      return program;
    }
  }
  const gint64 start_time = g_get_monotonic_time();
  cl::Program program;
  ProgramBinary binary;
  if (profile.compiles_at_launch && has_compiler_process()) {
    binary = TRY(build_in_helper(profile, request, stop));
    program = TRY(build_from_binary(runtime_, request, binary));
  } else {
    program = TRY(build_from_source(runtime_, request));
    binary = get_binary(program);
  }
  if (!binary.empty()) store_cached_program(cache_key, binary);
  GST_INFO("compiled %s %s in %" G_GINT64_FORMAT " ms", name, request.options.c_str(),
           (g_get_monotonic_time() - start_time) / 1000);
  return program;
}

ProgramStore& get_program_store(Runtime& runtime) {
  std::call_once(runtime.programs_created,
                 [&] { runtime.programs = std::make_shared<ProgramStore>(runtime); });
  return *runtime.programs;
}

}  // namespace gstcl
