#pragma once

#include "device/runtime/op.h"

// Ops on each element by itself. The 16-bit floats are computed in float, and rounded once.
namespace npu {

// With the meaning of the ONNX operator of that name.
enum class UnaryFunction {
  abs,
  neg,
  reciprocal,
  sqrt,
  exp,
  log,
  sin,
  cos,
  tanh,
  sigmoid,
  softplus,
  softsign,
  floor,
  round,
  relu,
  leaky_relu,
  thresholded_relu,
  elu,
  hard_sigmoid,
  swish,
  logical_not,
  is_nan,
  // alpha * x + beta
  affine,
};

struct Unary {
  UnaryFunction function{};
  // For the functions that have these attributes.
  float alpha = 0;
  float beta = 0;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Comparisons give bools. Integers wrap, and a zero divisor gives some value and never traps.
enum class BinaryFunction {
  add,
  sub,
  mul,
  div,
  pow,
  max,
  min,
  equal,
  less,
  less_or_equal,
  logical_and,
  logical_or
};

// Broadcasts two operands of one type.
struct Binary {
  BinaryFunction function{};

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: a condition, and the two tensors of any one type to choose from. Broadcasts all three.
struct Select {
  std::string describe() const { return "Select"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

DataType result_type(UnaryFunction function, DataType operand);
DataType result_type(BinaryFunction function, DataType operands);

Tensor launch_unary(Executor& executor, const Unary& op, const Tensor& x);
Tensor launch_binary(Executor& executor, BinaryFunction function, const Tensor& a, const Tensor& b);
Tensor launch_select(Executor& executor, const Tensor& condition, const Tensor& if_true,
                     const Tensor& if_false);

}  // namespace npu
