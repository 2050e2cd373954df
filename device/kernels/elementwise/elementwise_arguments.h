#pragma once

#include "device/kernels/elementwise/elementwise.h"

// What the elementwise kernels are launched with. No output is empty. It may be an operand of its own size.
namespace npu {

// One loop over the output, with an operand's step in elements; 0 where it repeats.
struct BroadcastLoop {
  int64_t length;
  int64_t step;
};

struct BroadcastOperand {
  Tensor tensor;
  // Innermost first. There is at least one, and its step is 0 or 1.
  std::vector<BroadcastLoop> loops;
};

struct UnaryArguments {
  static constexpr std::string_view kKernel = "Unary";
  Unary op;
  BroadcastOperand x;
  Tensor output;
};

struct BinaryArguments {
  static constexpr std::string_view kKernel = "Binary";
  BinaryFunction function;
  BroadcastOperand a;
  BroadcastOperand b;
  Tensor output;
};

struct SelectArguments {
  static constexpr std::string_view kKernel = "Select";
  BroadcastOperand condition;
  BroadcastOperand if_true;
  BroadcastOperand if_false;
  Tensor output;
};

// For floating types.
struct ClampArguments {
  static constexpr std::string_view kKernel = "Clamp";
  BroadcastOperand x;
  BroadcastOperand lowest;
  BroadcastOperand highest;
  Tensor output;
};

}  // namespace npu
