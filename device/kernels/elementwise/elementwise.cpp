#include "device/kernels/elementwise/elementwise.h"

#include <array>

#include "device/kernels/elementwise/elementwise_arguments.h"

namespace npu {
namespace {

// In the order of the enumerators.
constexpr auto kUnaryNames = std::to_array<std::string_view>({"abs",
                                                              "neg",
                                                              "sign",
                                                              "ceil",
                                                              "floor",
                                                              "round",
                                                              "reciprocal",
                                                              "sqrt",
                                                              "exp",
                                                              "log",
                                                              "erf",
                                                              "sin",
                                                              "cos",
                                                              "tan",
                                                              "asin",
                                                              "acos",
                                                              "atan",
                                                              "sinh",
                                                              "cosh",
                                                              "tanh",
                                                              "asinh",
                                                              "acosh",
                                                              "atanh",
                                                              "sigmoid",
                                                              "softplus",
                                                              "softsign",
                                                              "relu",
                                                              "leaky_relu",
                                                              "thresholded_relu",
                                                              "elu",
                                                              "selu",
                                                              "celu",
                                                              "gelu",
                                                              "gelu_tanh",
                                                              "hard_sigmoid",
                                                              "hard_swish",
                                                              "swish",
                                                              "mish",
                                                              "shrink",
                                                              "is_nan",
                                                              "logical_not",
                                                              "bitwise_not",
                                                              "affine"});
static_assert(kUnaryNames.size() == static_cast<size_t>(UnaryFunction::affine) + 1);

constexpr auto kBinaryNames = std::to_array<std::string_view>(
    {"add",           "sub",         "mul",        "div",         "mod",         "fmod",
     "pow",           "max",         "min",        "prelu",       "equal",       "less",
     "less_or_equal", "logical_and", "logical_or", "logical_xor", "bitwise_and", "bitwise_or",
     "bitwise_xor",   "shift_left",  "shift_right"});
static_assert(kBinaryNames.size() == static_cast<size_t>(BinaryFunction::shift_right) + 1);

// Neighbouring axes that the operand walks alike become one loop. The output is not empty.
BroadcastOperand broadcast_operand(const Tensor& operand, const Tensor& output) {
  const Dims& dims = output.dims();
  const Dims steps = broadcast_steps(operand.dims(), dims);
  std::vector<BroadcastLoop> loops;
  for (size_t axis = dims.size(); axis-- > 0;) {
    if (dims[axis] == 1) continue;
    if (!loops.empty() && steps[axis] == loops.back().step * loops.back().length) {
      loops.back().length *= dims[axis];
    } else {
      loops.push_back({dims[axis], steps[axis]});
    }
  }
  if (loops.empty()) loops.push_back({1, 1});
  return {operand, std::move(loops)};
}

void expect_arithmetic_type(DataType type) {
  if (!(kFloats | kIntegers | TypeSet{OPCERT_BOOL}).has(type))
    refuse(OPCERT_UNSUPPORTED, "the device does not compute with {}", type_name(type));
}

void expect_one_type(const Tensor& a, const Tensor& b) {
  if (a.type != b.type)
    refuse(OPCERT_INVALID, "operands of {} and {} do not mix", type_name(a.type), type_name(b.type));
}

// An operand as large as the output is not broadcast, so each element is read just before it is overwritten.
Tensor reuse_or_allocate(Executor& executor, DataType type, const Dims& dims,
                         const Operands::Spares& spares) {
  for (const Tensor* spare : spares) {
    if (spare->type == type && spare->storage == spare->original && spare->size() == volume(dims))
      return spare->reshaped(dims);
  }
  return executor.allocate(type, {dims});
}

}  // namespace

DataType result_type(UnaryFunction function, DataType operand) {
  return function == UnaryFunction::is_nan ? OPCERT_BOOL : operand;
}

DataType result_type(BinaryFunction function, DataType operands) {
  using enum BinaryFunction;
  return function == equal || function == less || function == less_or_equal ? OPCERT_BOOL : operands;
}

Tensor launch_unary(Executor& executor, const Unary& op, const Tensor& x, const Operands::Spares& spares) {
  expect_arithmetic_type(x.type);
  Tensor output = reuse_or_allocate(executor, result_type(op.function, x.type), x.dims(), spares);
  if (output.size() > 0) executor.queue(UnaryArguments{op, broadcast_operand(x, output), output});
  return output;
}

Tensor launch_binary(Executor& executor, BinaryFunction function, const Tensor& a, const Tensor& b,
                     const Operands::Spares& spares) {
  expect_arithmetic_type(a.type);
  expect_arithmetic_type(b.type);
  if (function != BinaryFunction::pow) expect_one_type(a, b);
  Tensor output =
      reuse_or_allocate(executor, result_type(function, a.type), broadcast_dims(a.dims(), b.dims()), spares);
  if (output.size() == 0) return output;
  executor.queue(
      BinaryArguments{function, broadcast_operand(a, output), broadcast_operand(b, output), output});
  return output;
}

Tensor launch_select(Executor& executor, const Tensor& condition, const Tensor& if_true,
                     const Tensor& if_false) {
  check(condition.type == OPCERT_BOOL, "a condition cannot be {}", type_name(condition.type));
  expect_one_type(if_true, if_false);
  const Dims dims = broadcast_dims(condition.dims(), broadcast_dims(if_true.dims(), if_false.dims()));
  Tensor output = executor.allocate(if_true.type, {dims});
  if (output.size() == 0) return output;
  executor.queue(SelectArguments{broadcast_operand(condition, output), broadcast_operand(if_true, output),
                                 broadcast_operand(if_false, output), output});
  return output;
}

std::string Unary::describe() const {
  const std::string_view name = kUnaryNames.at(static_cast<size_t>(function));
  if (alpha == 0 && beta == 0) return fmt::format("Unary[{}]", name);
  return fmt::format("Unary[{}, alpha={}, beta={}]", name, alpha, beta);
}

Tensor Unary::launch(Executor& executor, const Operands& in) const {
  return launch_unary(executor, *this, in[0], in.spares());
}

std::string Binary::describe() const {
  return fmt::format("Binary[{}]", kBinaryNames.at(static_cast<size_t>(function)));
}

Tensor Binary::launch(Executor& executor, const Operands& in) const {
  const Dims& a = in[0].dims();
  const Dims& b = in[1].dims();
  if (broadcasting == Broadcasting::none) expect_same_dims(a, b);
  if (broadcasting == Broadcasting::second_to_first && !broadcasts_to(b, a))
    refuse(OPCERT_INVALID, "the second input, {}, does not broadcast to {}", dims_text(b), dims_text(a));
  return launch_binary(executor, function, in[0], in[1], in.spares());
}

Tensor Select::launch(Executor& executor, const Operands& in) const {
  return launch_select(executor, in[0], in[1], in[2]);
}

Tensor Clamp::launch(Executor& executor, const Operands& in) const {
  if (in.has(1)) in[1].expect_rank("min", 0);
  if (in.has(2)) in[2].expect_rank("max", 0);
  const Tensor& x = in[0];
  if (!in.has(1) || !in.has(2) || !kFloats.has(x.type)) {
    const Tensor raised = in.has(1) ? launch_binary(executor, BinaryFunction::max, x, in[1]) : x;
    return in.has(2) ? launch_binary(executor, BinaryFunction::min, raised, in[2]) : raised;
  }
  Tensor output = reuse_or_allocate(executor, x.type, x.dims(), in.spares());
  if (output.size() == 0) return output;
  executor.queue(ClampArguments{broadcast_operand(x, output), broadcast_operand(in[1], output),
                                broadcast_operand(in[2], output), output});
  return output;
}

}  // namespace npu
