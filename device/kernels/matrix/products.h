#pragma once

#include "device/runtime/op.h"

// The ops on launch_matmul(), which take its types.
namespace npu {

// As numpy.matmul: an operand of rank 1 is a row or a column, whose added axis the result lacks.
struct MatMul {
  static constexpr bool kPacksWeights = true;

  std::string describe() const { return "MatMul"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: two matrices, and perhaps a bias that broadcasts to their product. Gives alpha * A * B + bias.
struct Gemm {
  static constexpr bool kPacksWeights = true;
  bool transpose_a = false;
  bool transpose_b = false;
  float alpha = 1;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// MatMul of operands less their zero points, requantised.
// Inputs: a, a_scale, b, b_scale, y_scale and y_zero_point. The scales are float.
struct QuantizedMatMul {
  static constexpr bool kPacksWeights = true;

  std::string describe() const { return "QuantizedMatMul"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
