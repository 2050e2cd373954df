#pragma once

#include "device/runtime/op.h"

namespace npu {

enum class Reduction { sum, mean, sum_of_squares, sum_of_magnitudes, product, max, min };

// Over the given axes, which count from the front and stay with length 1. The result has the input's type;
// the 16-bit floats are accumulated in float.
Tensor launch_reduce(Executor& executor, Reduction reduction, const Tensor& input, const Dims& axes);

}  // namespace npu
