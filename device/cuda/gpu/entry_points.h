#pragma once

#include <cstddef>

namespace npu::cuda {

// The __global__ function for a number in AllKernels, as cudaLaunchKernel() takes it.
const void* entry_point(size_t kernel);

}  // namespace npu::cuda
