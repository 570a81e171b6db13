#include "tests/bench/floor.hpp"

#include <CL/opencl.hpp>
#include <algorithm>

namespace gstcl::bench {
namespace {

// These move the same bytes each way as the filter. In `copy`, each of `items` reads RATIO vectors.
// Those beyond the outputs have a store that never runs, so their loads are not optimized out.
constexpr const char* kCopySource = R"(
kernel void copy(global const uint4* from, global uint4* to, int inputs, int outputs) {
  const int items = max(outputs, (inputs + RATIO - 1) / RATIO);
  const int first = get_group_id(0) * get_local_size(0) * RUN + get_local_id(0);
  for (int i = 0; i < RUN; ++i) {
    const int at = first + i * get_local_size(0);
    if (at >= items) return;
    uint4 value = 0;
    for (int j = 0; j < RATIO; ++j) {
      if (at + j * items < inputs) value ^= from[at + j * items];
    }
    if (at < outputs || value.x == 1) to[min(at, outputs - 1)] = value;
  }
}

// For CPUs: whole cache lines, in order, prefetching the next page.
kernel void stream(global const uint16* from, global uint16* to, int inputs, int outputs) {
  const long step = 65536L * inputs / outputs;
  const int end = min((int)(get_group_id(0) + 1) * RUN, outputs) / 4;
  int next = get_group_id(0) * RUN / 4 * step >> 16;
  uint16 value = 0;
  for (int at = get_group_id(0) * RUN / 4; at < end; ++at) {
    for (; next < (at + 1) * step >> 16; ++next) {
#ifdef __x86_64__
      __builtin_prefetch((const void*)(size_t)(from + next + 64));
#endif
      value ^= from[next];
    }
    to[at] = value;
  }
})";

void require(cl_int code) { g_assert_cmpint(code, ==, CL_SUCCESS); }

class CopyKernel : public Runner {
 public:
  CopyKernel(const Workload& workload, const cl::Context& context, const char* name, int group,
             int run)
      : queue_(context), group_(group) {
    const auto inputs = static_cast<int>(workload.input.info.size / sizeof(cl_uint4));
    const auto outputs = static_cast<int>(workload.output_bytes() / sizeof(cl_uint4));
    // With more for each, a GPU would have too few work-items.
    const int ratio = std::min((inputs + outputs - 1) / outputs, workload.on_gpu ? 4 : inputs);
    const cl::Program program(context, kCopySource);
    require(program.build(
        ("-DRUN=" + std::to_string(run) + " -DRATIO=" + std::to_string(ratio)).c_str()));
    for (size_t i = 0; i < workload.frames(); ++i) {
      cl::Kernel& kernel = kernels_.emplace_back(program, name);
      for (const int side : {0, 1}) {
        const size_t size = (side == 0 ? inputs : outputs) * sizeof(cl_uint4);
        const cl::Buffer& buffer = buffers_.emplace_back(context, CL_MEM_READ_WRITE, size);
        require(queue_.enqueueFillBuffer(buffer, cl_uint{0x9e3779b9}, 0, size));
        kernel.setArg(side, buffer);
      }
      kernel.setArg(2, inputs);
      kernel.setArg(3, outputs);
    }
    groups_ = (std::max(outputs, (inputs + ratio - 1) / ratio) + group * run - 1) / (group * run);
  }

  void submit(size_t slot) override {
    require(queue_.enqueueNDRangeKernel(kernels_[slot], cl::NullRange, groups_ * group_, group_));
  }
  void finish() override { require(queue_.finish()); }

 private:
  cl::CommandQueue queue_;
  std::vector<cl::Buffer> buffers_;
  std::vector<cl::Kernel> kernels_;
  size_t group_;
  size_t groups_ = 0;
};

class PinnedTransfers : public Runner {
 public:
  PinnedTransfers(const Workload& workload, const cl::Context& context)
      : up_(context, workload.input.info.size), down_(context, workload.output_bytes()) {}

  void submit(size_t /*slot*/) override {
    require(up_.queue.enqueueWriteBuffer(up_.device, CL_FALSE, 0, up_.size, up_.host));
    require(down_.queue.enqueueReadBuffer(down_.device, CL_FALSE, 0, down_.size, down_.host));
    up_.queue.flush();
    down_.queue.flush();
  }
  void finish() override {
    require(up_.queue.finish());
    require(down_.queue.finish());
  }

 private:
  struct Direction {
    Direction(const cl::Context& context, size_t size)
        : size(size),
          queue(context),
          device(context, CL_MEM_READ_WRITE, size),
          pinned(context, CL_MEM_ALLOC_HOST_PTR, size),
          host(queue.enqueueMapBuffer(pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size)) {}
    ~Direction() { queue.enqueueUnmapMemObject(pinned, host); }

    size_t size;
    cl::CommandQueue queue;
    cl::Buffer device;
    cl::Buffer pinned;
    void* host;
  };

  Direction up_;
  Direction down_;
};

}  // namespace

std::vector<Implementation> make_floors(const Workload& workload, GstCLContext* context) {
  const cl::Context handle(gst_cl_context_get_handle(context), true);
  std::vector<Implementation> floors;
  if (!workload.on_gpu) {
    for (const char* name : {"copy", "stream"}) {
      floors.push_back({name, std::make_unique<CopyKernel>(workload, handle, name, 1, 4096)});
    }
  } else if (workload.memory == Memory::kDevice) {
    for (const int run : {1, 2}) {
      floors.push_back({"copy", std::make_unique<CopyKernel>(workload, handle, "copy", 256, run)});
    }
  } else {
    floors.push_back({"transfers", std::make_unique<PinnedTransfers>(workload, handle)});
  }
  return floors;
}

}  // namespace gstcl::bench
