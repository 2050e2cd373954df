#pragma once

#include "device/runtime/op.h"

namespace npu {

// Products of the matrices in the last two axes, each perhaps read transposed. The axes before them
// broadcast. Both operands have rank 2 or more, and the type of the result: float, double, or a 32- or 64-bit
// integer.
Tensor launch_matmul(Executor& executor, const Tensor& a, const Tensor& b, bool transpose_a = false,
                     bool transpose_b = false);

}  // namespace npu
