#include "device/cuda/gpu/entry_points.h"
#include "device/cuda/kernels/kernel_list.h"

namespace npu::cuda {
namespace {

// As a grid constant, the arguments can be indexed where they are, without a copy for each thread.
template <class Kernel>
__global__ void __launch_bounds__(kThreadsPerBlock) run(const __grid_constant__ Kernel kernel) {
  kernel({blockIdx.x, threadIdx.x});
}

template <class... Kernels>
const void* entry_point_in(KernelList<Kernels...>, size_t kernel) {
  static const void* const entries[] = {reinterpret_cast<const void*>(&run<Kernels>)...};
  return entries[kernel];
}

}  // namespace

const void* entry_point(size_t kernel) { return entry_point_in(AllKernels(), kernel); }

}  // namespace npu::cuda
