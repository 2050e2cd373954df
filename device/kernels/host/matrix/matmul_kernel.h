#pragma once

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/matrix/matmul.h"

namespace npu {

// False if oneDNN does not take the product. Without `run`, it only compiles and packs.
bool multiply_with_onednn(const MatMulArguments& args, Threads& threads, bool run);

}  // namespace npu
