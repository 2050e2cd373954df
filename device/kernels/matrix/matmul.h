#pragma once

#include "device/runtime/op.h"

namespace npu {

// Products of the matrices in the last two axes, each perhaps read transposed. The axes before them
// broadcast. Both operands have rank 2 or more, and the type of the result: float, double, or a 32- or 64-bit
// integer. A constant `b` is packed once, so an op that may pass one declares kPacksWeights.
Tensor launch_matmul(Executor& executor, const Tensor& a, const Tensor& b, bool transpose_a = false,
                     bool transpose_b = false);

// The three tensors have one rank, and the output is not empty.
struct MatMulArguments {
  static constexpr std::string_view kKernel = "MatMul";
  Tensor a;
  Tensor b;
  Tensor output;
  bool transpose_a = false;
  bool transpose_b = false;

  int64_t rows() const { return output.dim(-2); }
  int64_t depth() const { return a.dim(transpose_a ? -2 : -1); }
  int64_t columns() const { return output.dim(-1); }
};

}  // namespace npu
