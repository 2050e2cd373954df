#pragma once

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/matrix/convolution.h"

namespace npu {

// For any geometry and type. It lays a block of windows out as columns, and multiplies the filters by them.
void convolve_by_gemm(const ConvArguments& args, Threads& threads);

}  // namespace npu
