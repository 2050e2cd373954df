#pragma once

#include <cstdint>

// A kernel is a plain structure of arguments, called once for each thread of a one-dimensional grid. It uses
// no shared memory and no warp intrinsics, so its threads may run in any order: on a GPU, or on the host.
#ifdef __CUDACC__
#define NPU_ANYWHERE __host__ __device__ __forceinline__
#else
#define NPU_ANYWHERE inline
#endif

// An array stays in a GPU's registers only if every index into it is a constant.
#ifdef __CUDA_ARCH__
#define NPU_UNROLL _Pragma("unroll")
#define NPU_KEEP_LOOP _Pragma("unroll 1")
#else
#define NPU_UNROLL
#define NPU_KEEP_LOOP
#endif

namespace npu::cuda {

inline constexpr uint32_t kThreadsPerBlock = 256;

struct Thread {
  uint32_t block;
  uint32_t in_block;

  NPU_ANYWHERE int64_t in_grid() const { return int64_t{block} * kThreadsPerBlock + in_block; }
};

template <class T>
NPU_ANYWHERE T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
NPU_ANYWHERE T greater(T a, T b) {
  return a < b ? b : a;
}

}  // namespace npu::cuda
