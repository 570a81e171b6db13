#include "tests/layer/layer.hpp"

#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

namespace gstcl::test {
namespace {

struct Failure {
  cl_int code;
  const char* name;
};

#define FAILURE(code) \
  Failure { code, #code }
constexpr Failure kNoMemory = FAILURE(CL_MEM_OBJECT_ALLOCATION_FAILURE);
constexpr Failure kNoResources = FAILURE(CL_OUT_OF_RESOURCES);
constexpr Failure kNoHostMemory = FAILURE(CL_OUT_OF_HOST_MEMORY);
constexpr Failure kBuildFailure = FAILURE(CL_BUILD_PROGRAM_FAILURE);

struct State {
  Layer layer;
  cl_icd_dispatch driver{};
  cl_icd_dispatch hooks{};
  std::atomic<int> remaining_call_count = -1;
  std::atomic<int> remaining_command_count = -1;
  std::atomic<const char*> injected_error = nullptr;
  std::atomic<bool> has_failed_events = false;
  std::mutex mutex;
  std::recursive_mutex driver_mutex;
  std::condition_variable blocked_call_changed;
  BlockedCall blocked_call = BlockedCall::kNone;
  std::set<std::string> launched_kernels;
  std::atomic<cl_program> last_launched_program = nullptr;
  // The size and the reference count of each buffer.
  std::map<cl_mem, std::pair<size_t, int>> buffers;
};

// Drivers call in until the process has ended.
State& state = *new State;
// On PoCL, a build includes a launch, and the threads that build process no frames.
thread_local bool is_build_thread = false;

template <auto kEntry, class... Arguments>
auto call_driver(Arguments... arguments) {
  std::unique_lock lock(state.driver_mutex, std::defer_lock);
  if (state.layer.serializes_calls) lock.lock();
  return (state.driver.*kEntry)(arguments...);
}

bool should_fail(std::atomic<int>& remaining_count, const Failure& failure) {
  if (remaining_count < 0 || remaining_count.fetch_sub(1) != 0) return false;
  state.injected_error = failure.name;
  return true;
}

// Commands return an event through their last argument, or the one before the error code.
template <class... Arguments>
cl_event* find_event_argument(Arguments... arguments) {
  cl_event* event = nullptr;
  const auto match_argument = [&](auto argument) {
    if constexpr (std::is_same_v<decltype(argument), cl_event*>) event = argument;
  };
  (match_argument(arguments), ...);
  return event;
}

template <auto kEntry, const Failure& kFailure, bool kCreatesObject, class Value,
          class... Arguments>
Value call_fallible(Arguments... arguments) {
  if (should_fail(state.remaining_call_count, kFailure)) {
    if constexpr (std::is_pointer_v<Value>) {
      cl_int* code = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
      if (code) *code = kFailure.code;
      return nullptr;
    } else {
      return kFailure.code;
    }
  }
  const Value value = call_driver<kEntry>(arguments...);
  if (std::is_pointer_v<Value> == static_cast<bool>(value)) {
    state.layer.references += kCreatesObject + (find_event_argument(arguments...) != nullptr);
  }
  return value;
}

template <auto kEntry, int kChange, class Object>
cl_int count_reference(Object object) {
  state.layer.references += kChange;
  if constexpr (std::is_same_v<Object, cl_mem>) {
    const std::lock_guard lock(state.mutex);
    const auto found = state.buffers.find(object);
    if (found != state.buffers.end()) found->second.second += kChange;
    if (found != state.buffers.end() && found->second.second == 0) {
      state.layer.device_bytes -= found->second.first;
      state.buffers.erase(found);
    }
  }
  return call_driver<kEntry>(object);
}

template <auto kEntry, class... Arguments>
cl_int enqueue_command(cl_command_queue queue, Arguments... arguments) {
  if (!should_fail(state.remaining_command_count, kNoResources)) {
    return call_fallible<kEntry, kNoResources, false, cl_int>(queue, arguments...);
  }
  state.has_failed_events = true;
  cl_event* event = find_event_argument(arguments...);
  state.layer.references += event != nullptr;
  return state.driver.clEnqueueMarkerWithWaitList(queue, 0, nullptr, event);
}

#define ENTRY(name) &cl_icd_dispatch::name

void wait_while_blocked(BlockedCall call) {
  std::unique_lock lock(state.mutex);
  if (state.blocked_call != call) return;
  ++state.layer.blocked_thread_count;
  if (!state.blocked_call_changed.wait_for(lock, std::chrono::minutes(1),
                                           [&] { return state.blocked_call != call; })) {
    std::fputs("Deadlock: the test waits for a call that the layer blocks\n", stderr);
    std::abort();
  }
  --state.layer.blocked_thread_count;
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host,
                     cl_int* code) {
  if (flags & CL_MEM_COPY_HOST_PTR) wait_while_blocked(BlockedCall::kTableUpload);
  if (state.layer.device.rejects_buffer && state.layer.device.rejects_buffer(flags, host)) {
    if (code) *code = CL_INVALID_HOST_PTR;
    return nullptr;
  }
  cl_mem buffer = call_fallible<ENTRY(clCreateBuffer), kNoMemory, true, cl_mem>(context, flags,
                                                                                size, host, code);
  if (!buffer) return nullptr;
  const std::lock_guard lock(state.mutex);
  state.buffers[buffer] = {flags & CL_MEM_ALLOC_HOST_PTR ? 0 : size, 1};
  state.layer.device_bytes += state.buffers[buffer].first;
  ++state.layer.allocation_count;
  return buffer;
}

cl_mem import_descriptor(cl_context context, cl_mem_flags flags, int fd, size_t size,
                         cl_int* code) {
  ++state.layer.import_count;
  auto* mapping = new std::span(
      static_cast<char*>(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)), size);
  const auto free_mapping = [](cl_mem, void* data) {
    const auto* bytes = static_cast<std::span<char>*>(data);
    munmap(bytes->data(), bytes->size());
    delete bytes;
  };
  cl_mem buffer = create_buffer(context, flags | CL_MEM_USE_HOST_PTR, size, mapping->data(), code);
  if (buffer) {
    state.driver.clSetMemObjectDestructorCallback(buffer, free_mapping, mapping);
  } else {
    free_mapping(nullptr, mapping);
  }
  return buffer;
}

cl_mem import_with_properties(cl_context context, const cl_properties* properties,
                              cl_mem_flags flags, size_t size, void* /*host*/, cl_int* code) {
  if (properties[0] != CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR) std::abort();
  const auto fd = static_cast<int>(properties[1]);
  cl_mem buffer = import_descriptor(context, flags, fd, size, code);
  if (buffer) close(fd);
  return buffer;
}

cl_mem import_as_arm(cl_context context, cl_mem_flags flags,
                     const cl_import_properties_arm* properties, void* fd, size_t size,
                     cl_int* code) {
  if (properties[1] != CL_IMPORT_TYPE_DMA_BUF_ARM) std::abort();
  return import_descriptor(context, flags, *static_cast<int*>(fd), size, code);
}

template <std::atomic<long> Layer::* kCounter>
cl_int count_objects(cl_command_queue /*queue*/, cl_uint count, const cl_mem* /*objects*/,
                     cl_uint /*event_count*/, const cl_event* /*events*/, cl_event* /*event*/) {
  state.layer.*kCounter += count;
  return CL_SUCCESS;
}

void* get_extension_function(cl_platform_id platform, const char* name) {
  const std::map<std::string_view, void*> functions{
      {"clImportMemoryARM", reinterpret_cast<void*>(import_as_arm)},
      {"clEnqueueAcquireExternalMemObjectsKHR",
       reinterpret_cast<void*>(count_objects<&Layer::acquire_count>)},
      {"clEnqueueReleaseExternalMemObjectsKHR",
       reinterpret_cast<void*>(count_objects<&Layer::release_count>)}};
  return state.layer.device.dma_buf_extension != DmaBufExtension::kNone && functions.contains(name)
             ? functions.at(name)
             : state.driver.clGetExtensionFunctionAddressForPlatform(platform, name);
}

bool contains_kernel(KernelSet set, bool is_tuned) {
  return set == KernelSet::kAll || (set == KernelSet::kTuned && is_tuned);
}

template <class... Arguments>
cl_int build_program(cl_program program, cl_uint device_count, const cl_device_id* devices,
                     const char* options, Arguments... arguments) {
  is_build_thread = true;
  wait_while_blocked(BlockedCall::kBuild);
  // Baseline kernels have no fixed work-group size.
  const bool is_tuned = options && std::string_view(options).contains("-DGROUP_X=");
  if (contains_kernel(state.layer.failing_builds, is_tuned)) return kBuildFailure.code;
  return call_fallible<ENTRY(clBuildProgram), kBuildFailure, false, cl_int>(
      program, device_count, devices, options, arguments...);
}

template <class Value>
bool exceeds_limit(Value value, Value limit) {
  return limit != 0 && value > limit;
}

cl_int check_launch_limits(cl_kernel kernel, const size_t* group, cl_uint dimension_count) {
  const EmulatedDevice& device = state.layer.device;
  size_t group_size = 1;
  for (cl_uint i = 0; group && i < dimension_count; ++i) group_size *= group[i];
  if (exceeds_limit(group_size, device.max_group_size) ||
      exceeds_limit(group_size, device.max_kernel_group_size)) {
    return CL_INVALID_WORK_GROUP_SIZE;
  }
  if (device.local_memory_size == 0) return CL_SUCCESS;
  cl_ulong local_size = 0;
  call_driver<ENTRY(clGetKernelWorkGroupInfo)>(kernel, nullptr, CL_KERNEL_LOCAL_MEM_SIZE,
                                               sizeof(local_size), &local_size, nullptr);
  return local_size > device.local_memory_size ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

template <class... Arguments>
cl_int launch_kernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimension_count,
                     const size_t* offset, const size_t* size, const size_t* group,
                     Arguments... arguments) {
  if (!is_build_thread) {
    std::array<char, 64> name{};
    call_driver<ENTRY(clGetKernelInfo)>(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(),
                                        nullptr);
    const bool is_tuned = !std::string_view(name.data()).ends_with("_baseline");
    if (contains_kernel(state.layer.failing_launches, is_tuned)) return CL_OUT_OF_RESOURCES;
    if (const cl_int code = check_launch_limits(kernel, group, dimension_count)) return code;
    cl_program program = nullptr;
    call_driver<ENTRY(clGetKernelInfo)>(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program,
                                        nullptr);
    state.last_launched_program = program;
    ++state.layer.launches;
    const std::lock_guard lock(state.mutex);
    state.launched_kernels.insert(name.data());
  }
  return enqueue_command<ENTRY(clEnqueueNDRangeKernel)>(queue, kernel, dimension_count, offset,
                                                        size, group, arguments...);
}

// Failing each argument of each launch would try one path hundreds of times.
cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (index != 1) return call_driver<ENTRY(clSetKernelArg)>(kernel, index, size, value);
  return call_fallible<ENTRY(clSetKernelArg), kNoHostMemory, false, cl_int>(kernel, index, size,
                                                                            value);
}

cl_int get_event_info(cl_event event, cl_event_info name, size_t size, void* value,
                      size_t* written) {
  const cl_int code = call_driver<ENTRY(clGetEventInfo)>(event, name, size, value, written);
  if (name != CL_EVENT_COMMAND_EXECUTION_STATUS || code != CL_SUCCESS) return code;
  ++state.layer.status_query_count;
  cl_int& status = *static_cast<cl_int*>(value);
  if (state.layer.is_busy) status = CL_RUNNING;
  if (status == CL_COMPLETE && state.has_failed_events) status = kNoResources.code;
  return code;
}

template <class Value>
void override_value(void* result, Value value) {
  if (result && value) *static_cast<Value*>(result) = value;
}

cl_int return_string(const char* text, size_t size, void* result, size_t* written) {
  const size_t text_size = std::strlen(text) + 1;
  if (result && size < text_size) return CL_INVALID_VALUE;
  if (result) std::memcpy(result, text, text_size);
  if (written) *written = text_size;
  return CL_SUCCESS;
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t size, void* value,
                         size_t* written) {
  const char* platform_name = state.layer.device.platform_name;
  return name == CL_PLATFORM_NAME && platform_name
             ? return_string(platform_name, size, value, written)
             : state.driver.clGetPlatformInfo(platform, name, size, value, written);
}

cl_int get_device_info(cl_device_id handle, cl_device_info name, size_t size, void* value,
                       size_t* written) {
  const EmulatedDevice& device = state.layer.device;
  if (name == CL_DEVICE_OPENCL_C_VERSION && device.language_version) {
    return return_string(device.language_version, size, value, written);
  }
  if (name == CL_DEVICE_EXTENSIONS && device.dma_buf_extension == DmaBufExtension::kArm)
    return return_string("cl_arm_import_memory cl_arm_import_memory_dma_buf", size, value, written);
  if (name == CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR &&
      device.dma_buf_extension == DmaBufExtension::kKhronos) {
    override_value<cl_uint>(value, CL_EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR);
    return CL_SUCCESS;
  }
  const cl_int code = state.driver.clGetDeviceInfo(handle, name, size, value, written);
  if (name == CL_DEVICE_TYPE && device.gpu_vendor_id) {
    override_value<cl_device_type>(value, CL_DEVICE_TYPE_GPU);
  }
  if (name == CL_DEVICE_VENDOR_ID) override_value(value, device.gpu_vendor_id);
  if (name == CL_DEVICE_HOST_UNIFIED_MEMORY)
    override_value<cl_bool>(value, device.has_unified_memory);
  if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE) override_value(value, device.max_group_size);
  if (name == CL_DEVICE_LOCAL_MEM_SIZE) override_value(value, device.local_memory_size);
  if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE) override_value(value, device.max_allocation_size);
  return code;
}

cl_int get_group_info(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                      size_t size, void* value, size_t* written) {
  const cl_int code =
      call_driver<ENTRY(clGetKernelWorkGroupInfo)>(kernel, device, name, size, value, written);
  if (name == CL_KERNEL_WORK_GROUP_SIZE) {
    override_value(value, state.layer.device.max_group_size);
    override_value(value, state.layer.device.max_kernel_group_size);
  }
  return code;
}

template <auto kEntry, class... Arguments>
cl_int transfer_buffer(cl_command_queue queue, Arguments... arguments) {
  ++state.layer.transfer_count;
  return enqueue_command<kEntry>(queue, arguments...);
}

template <class... Arguments>
void* map_buffer(Arguments... arguments) {
  ++state.layer.map_count;
  return call_fallible<ENTRY(clEnqueueMapBuffer), kNoResources, false, void*>(arguments...);
}

template <class... Arguments>
cl_program create_source_program(Arguments... arguments) {
  ++state.layer.source_program_count;
  return call_fallible<ENTRY(clCreateProgramWithSource), kNoHostMemory, true, cl_program>(
      arguments...);
}

template <auto kEntry, class... Arguments>
cl_int call_blocking(Arguments... arguments) {
  ++state.layer.blocking_wait_count;
  return call_fallible<kEntry, kNoResources, false, cl_int>(arguments...);
}

void fill_hooks(cl_icd_dispatch& hooks) {
#define HOOK_CONSTRUCTOR(name) hooks.name = call_fallible<ENTRY(name), kNoHostMemory, true>
#define HOOK_FALLIBLE(name) hooks.name = call_fallible<ENTRY(name), kNoResources, false>
#define HOOK_REFERENCES(object)                                         \
  hooks.clRetain##object = count_reference<ENTRY(clRetain##object), 1>; \
  hooks.clRelease##object = count_reference<ENTRY(clRelease##object), -1>
  HOOK_CONSTRUCTOR(clCreateContext);
  HOOK_CONSTRUCTOR(clCreateCommandQueue);
  HOOK_CONSTRUCTOR(clCreateProgramWithBinary);
  HOOK_CONSTRUCTOR(clCreateKernel);
  HOOK_FALLIBLE(clEnqueueMigrateMemObjects);
  HOOK_FALLIBLE(clEnqueueMarkerWithWaitList);
  HOOK_FALLIBLE(clEnqueueBarrierWithWaitList);
  HOOK_FALLIBLE(clSetMemObjectDestructorCallback);
  HOOK_FALLIBLE(clFlush);
  HOOK_REFERENCES(Context);
  HOOK_REFERENCES(CommandQueue);
  HOOK_REFERENCES(MemObject);
  HOOK_REFERENCES(Program);
  HOOK_REFERENCES(Kernel);
  HOOK_REFERENCES(Event);
  hooks.clEnqueueUnmapMemObject = call_driver<ENTRY(clEnqueueUnmapMemObject)>;
  hooks.clGetProgramInfo = call_driver<ENTRY(clGetProgramInfo)>;
  hooks.clEnqueueFillBuffer = enqueue_command<ENTRY(clEnqueueFillBuffer)>;
  hooks.clEnqueueReadBuffer = transfer_buffer<ENTRY(clEnqueueReadBuffer)>;
  hooks.clEnqueueWriteBuffer = transfer_buffer<ENTRY(clEnqueueWriteBuffer)>;
  hooks.clEnqueueMapBuffer = map_buffer;
  hooks.clEnqueueNDRangeKernel = launch_kernel;
  hooks.clFinish = call_blocking<ENTRY(clFinish)>;
  hooks.clWaitForEvents = call_blocking<ENTRY(clWaitForEvents)>;
  hooks.clCreateBuffer = create_buffer;
  hooks.clCreateBufferWithProperties =
      reinterpret_cast<decltype(hooks.clCreateBufferWithProperties)>(import_with_properties);
  hooks.clGetExtensionFunctionAddressForPlatform = get_extension_function;
  hooks.clBuildProgram = build_program;
  hooks.clCreateProgramWithSource = create_source_program;
  hooks.clSetKernelArg = set_argument;
  hooks.clGetEventInfo = get_event_info;
  hooks.clGetDeviceInfo = get_device_info;
  hooks.clGetPlatformInfo = get_platform_info;
  hooks.clGetKernelWorkGroupInfo = get_group_info;
}

}  // namespace

Layer& Layer::install() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(fill_hooks), &library);
  setenv("OPENCL_LAYERS", library.dli_fname, 1);
  cl_uint platform_count = 0;
  clGetPlatformIDs(0, nullptr, &platform_count);
  unsetenv("OPENCL_LAYERS");
  // Without the layer, every count would stay 0 and every test would pass.
  if (!state.hooks.clCreateBuffer) std::abort();
  return state.layer;
}

void Layer::fail_call_after(int call_count) { state.remaining_call_count = call_count; }

void Layer::fail_command_after(int command_count) { state.remaining_command_count = command_count; }

std::string Layer::reset_failure() {
  state.remaining_call_count = state.remaining_command_count = -1;
  state.has_failed_events = false;
  const char* name = state.injected_error.exchange(nullptr);
  return name ? name : "";
}

void Layer::set_blocked_call(BlockedCall call) {
  const std::lock_guard lock(state.mutex);
  state.blocked_call = call;
  state.blocked_call_changed.notify_all();
}

std::set<std::string> Layer::get_launched_kernels() {
  const std::lock_guard lock(state.mutex);
  return state.launched_kernels;
}

std::string Layer::get_last_launch_options() {
  cl_program program = state.last_launched_program;
  cl_device_id handle = nullptr;
  clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof(cl_device_id), &handle, nullptr);
  std::array<char, 4096> options{};
  clGetProgramBuildInfo(program, handle, CL_PROGRAM_BUILD_OPTIONS, options.size(), options.data(),
                        nullptr);
  return options.data();
}

}  // namespace gstcl::test

cl_int clGetLayerInfo(cl_layer_info name, size_t /*size*/, void* value, size_t* written) {
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (value) *static_cast<cl_layer_api_version*>(value) = CL_LAYER_API_VERSION_100;
  if (written) *written = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* driver, cl_uint* own_entries,
                   const cl_icd_dispatch** hooks) {
  using gstcl::test::state;
  *own_entries = std::min<cl_uint>(entries, sizeof(cl_icd_dispatch) / sizeof(void*));
  std::memcpy(&state.driver, driver, *own_entries * sizeof(void*));
  state.hooks = state.driver;
  gstcl::test::fill_hooks(state.hooks);
  *hooks = &state.hooks;
  return CL_SUCCESS;
}
