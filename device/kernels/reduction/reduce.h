#pragma once

#include "device/runtime/op.h"

namespace npu {

// Integers wrap. `max` and `min` need not pass a NaN on.
enum class Reduction {
  sum,
  mean,
  sum_of_squares,
  mean_of_squares,
  sum_of_magnitudes,
  product,
  max,
  min,
  l2_norm,
  log_sum,
  log_sum_exp
};

// Inputs: data, and optionally the axes, which then replace the attribute.
struct Reduce {
  Reduction reduction{};
  Dims axes;
  bool keep_dims = true;
  // Otherwise an empty list of axes means all of them.
  bool empty_means_none = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Reduces [N, C, ...] to [N, C, 1, ...].
struct GlobalPool {
  Reduction reduction{};

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Over the given axes, which count from the front and stay with length 1. The result has the input's type;
// the 16-bit floats are accumulated in float.
Tensor launch_reduce(Executor& executor, Reduction reduction, const Tensor& input, const Dims& axes);

}  // namespace npu
