// What NPP's filters and conversions share: a stream, and memory on the GPU.
#pragma once

#include <cuda_runtime_api.h>
#include <npp.h>

#include "tests/bench/planes.hpp"

namespace gstcl::bench {

class NppRunner : public Runner {
 public:
  NppRunner() {
    cudaDeviceProp device{};
    cudaGetDeviceProperties(&device, 0);
    stream_.nMultiProcessorCount = device.multiProcessorCount;
    stream_.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
    stream_.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
    stream_.nSharedMemPerBlock = device.sharedMemPerBlock;
    stream_.nCudaDevAttrComputeCapabilityMajor = device.major;
    stream_.nCudaDevAttrComputeCapabilityMinor = device.minor;
  }

  ~NppRunner() override {
    for (void* allocation : allocations_) cudaFree(allocation);
  }

  // Null where NPP refuses the job, as it does an enlargement by area.
  static std::unique_ptr<Runner> keep_if_supported(std::unique_ptr<NppRunner> runner) {
    return runner->run(0) >= NPP_SUCCESS ? std::move(runner) : nullptr;
  }

  void submit(size_t slot) override { g_assert_cmpint(run(slot), >=, NPP_SUCCESS); }
  void finish() override { g_assert_cmpint(cudaDeviceSynchronize(), ==, cudaSuccess); }

 protected:
  virtual NppStatus run(size_t slot) = 0;

  template <class T>
  T* allocate(size_t count) {
    void*& memory = allocations_.emplace_back();
    g_assert_cmpint(cudaMalloc(&memory, count * sizeof(T)), ==, cudaSuccess);
    return static_cast<T*>(memory);
  }

  template <class T>
  T* upload(const std::vector<T>& values) {
    T* memory = allocate<T>(values.size());
    cudaMemcpy(memory, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return memory;
  }

  NppStreamContext stream_{};

 private:
  std::vector<void*> allocations_;
};

// Null for formats that NPP does not convert in one call.
std::unique_ptr<Runner> make_npp_conversion(const Workload& workload);

}  // namespace gstcl::bench
