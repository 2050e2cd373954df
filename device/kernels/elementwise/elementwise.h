#pragma once

#include "device/runtime/op.h"

// Ops on each element by itself. The 16-bit floats are computed in float or wider, and rounded at the end.
namespace npu {

// With the meaning of the ONNX operator of that name.
enum class UnaryFunction {
  abs,
  neg,
  sign,
  ceil,
  floor,
  round,
  reciprocal,
  sqrt,
  exp,
  log,
  erf,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  sigmoid,
  softplus,
  softsign,
  relu,
  leaky_relu,
  thresholded_relu,
  elu,
  selu,  // beta is its gamma
  celu,
  gelu,
  gelu_tanh,
  hard_sigmoid,
  hard_swish,
  swish,
  mish,
  shrink,  // alpha is its lambd, and beta its bias
  is_nan,
  logical_not,
  bitwise_not,
  affine,  // alpha * x + beta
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
  mod,   // with the sign of the divisor
  fmod,  // with the sign of the dividend
  pow,
  max,  // NaN if either is
  min,  // NaN if either is
  prelu,
  equal,
  less,
  less_or_equal,
  logical_and,
  logical_or,
  logical_xor,
  bitwise_and,
  bitwise_or,
  bitwise_xor,
  shift_left,
  shift_right,
};

enum class Broadcasting { both_ways, second_to_first, none };

// The two operands have one type, except that an exponent may have any.
struct Binary {
  BinaryFunction function{};
  Broadcasting broadcasting = Broadcasting::both_ways;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: a condition, and the two tensors of any one type to choose from. Broadcasts all three.
struct Select {
  std::string describe() const { return "Select"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: a tensor, and its lower and upper limits, which are scalars and may be omitted. The upper one wins.
struct Clamp {
  std::string describe() const { return "Clamp"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

DataType result_type(UnaryFunction function, DataType operand);
DataType result_type(BinaryFunction function, DataType operands);

// The result overwrites one of the spare operands, if it fits.
Tensor launch_unary(Executor& executor, const Unary& op, const Tensor& x,
                    const Operands::Spares& spares = {});
Tensor launch_binary(Executor& executor, BinaryFunction function, const Tensor& a, const Tensor& b,
                     const Operands::Spares& spares = {});
Tensor launch_select(Executor& executor, const Tensor& condition, const Tensor& if_true,
                     const Tensor& if_false);

}  // namespace npu
