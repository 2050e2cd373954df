// The yardstick for memory-bound kernels: a copy from device to device, timed as opcert bench times a run,
// from its enqueueing to the end of the wait.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace {

void expect_success(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "opcert-cuda-copy: %s\n", cudaGetErrorString(status));
  std::exit(2);
}

double median_seconds(void* target, const void* source, size_t bytes) {
  std::array<double, 101> times{};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    expect_success(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDeviceToDevice, nullptr));
    expect_success(cudaStreamSynchronize(nullptr));
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace

int main() {
  constexpr size_t kLargest = size_t{256} << 20;
  cudaDeviceProp gpu;
  void* source = nullptr;
  void* target = nullptr;
  expect_success(cudaGetDeviceProperties(&gpu, 0));
  expect_success(cudaMalloc(&source, kLargest));
  expect_success(cudaMalloc(&target, kLargest));
  expect_success(cudaMemset(source, 1, kLargest));
  std::printf("Device-to-device copy on %s\n%8s %14s %22s\n", gpu.name, "MiB", "microseconds",
              "GB/s read and written");
  for (size_t bytes = size_t{1} << 20; bytes <= kLargest; bytes *= 2) {
    const double seconds = median_seconds(target, source, bytes);
    std::printf("%8zu %14.1f %22.0f\n", bytes >> 20, seconds * 1e6,
                2e-9 * static_cast<double>(bytes) / seconds);
  }
}
