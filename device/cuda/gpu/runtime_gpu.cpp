#include "device/cuda/gpu/runtime_gpu.h"

#include <cuda_runtime_api.h>

#include <utility>

#include "device/cuda/gpu/entry_points.h"
#include "device/cuda/kernels/thread.h"
#include "device/runtime/refusal.h"

namespace npu::cuda {
namespace {

constexpr int kDevice = 0;

void expect_success(cudaError_t status, std::string_view problem) {
  if (status != cudaSuccess)
    refuse(OPCERT_ERROR, "{}: {} ({})", problem, cudaGetErrorString(status), cudaGetErrorName(status));
}

void select_usable_gpu() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
    refuse(OPCERT_ERROR, "there is no usable GPU: no CUDA driver is installed");
  expect_success(cudaSetDevice(kDevice), "there is no usable GPU");
  cudaFuncAttributes attributes;
  expect_success(cudaFuncGetAttributes(&attributes, entry_point(0)),
                 "there is no usable GPU: the kernels were not compiled for this one");
}

class RuntimeGpu final : public Gpu {
 public:
  RuntimeGpu() {
    select_usable_gpu();
    // By default the pool gives its memory back at every wait, and each run would have to map it again.
    cudaMemPool_t pool = nullptr;
    uint64_t keep_all = UINT64_MAX;
    expect_success(cudaDeviceGetDefaultMemPool(&pool, kDevice), "the GPU has no stream-ordered allocator");
    expect_success(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep_all),
                   "setting up the GPU's memory pool failed");
    expect_success(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream failed");
  }
  RuntimeGpu(const RuntimeGpu&) = delete;
  RuntimeGpu& operator=(const RuntimeGpu&) = delete;
  ~RuntimeGpu() override { cudaStreamDestroy(stream_); }

  void* allocate(size_t bytes) override {
    void* address = nullptr;
    const cudaError_t status = cudaMallocAsync(&address, bytes, stream_);
    if (status != cudaSuccess) expect_success(status, fmt::format("allocating {} bytes failed", bytes));
    return address;
  }

  void free(void* address) noexcept override {
    if (const cudaError_t status = cudaFreeAsync(address, stream_); status != cudaSuccess)
      failed_free_ = status;
  }

  void copy_in(void* device, const void* host, size_t bytes) override {
    expect_success(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream_),
                   "copying to the GPU failed");
  }

  void copy_out(void* host, const void* device, size_t bytes) override {
    expect_success(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream_),
                   "copying from the GPU failed");
  }

  void launch(size_t kernel, const void* arguments, uint32_t blocks) override {
    void* parameters[] = {const_cast<void*>(arguments)};
    expect_success(
        cudaLaunchKernel(entry_point(kernel), dim3(blocks), dim3(kThreadsPerBlock), parameters, 0, stream_),
        "a launch failed");
  }

  void wait() override {
    expect_success(cudaStreamSynchronize(stream_), "the GPU failed");
    expect_success(std::exchange(failed_free_, cudaSuccess), "freeing a buffer failed");
  }

 private:
  cudaStream_t stream_ = nullptr;
  cudaError_t failed_free_ = cudaSuccess;
};

}  // namespace

std::shared_ptr<Gpu> make_runtime_gpu() { return std::make_shared<RuntimeGpu>(); }

}  // namespace npu::cuda
