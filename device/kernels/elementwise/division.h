#pragma once

#include "device/runtime/op.h"

namespace npu {

// Broadcasts. An integer quotient is truncated; a zero divisor gives some value and never traps.
struct Div {
  std::string describe() const { return "Div"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

// One loop over the output of a binary op, with each operand's step in elements; 0 where it is broadcast.
struct BroadcastLoop {
  int64_t length;
  int64_t a_step;
  int64_t b_step;
};

struct DivArguments {
  static constexpr std::string_view kKernel = "Div";
  Tensor a;
  Tensor b;
  Tensor output;
  // Innermost first. There is at least one, and its steps are 0 or 1.
  std::vector<BroadcastLoop> loops;
};

// The vision op: (src1 * scale) / src2 on uint8, float16 and float in any mix, without broadcasting.
struct Divide {
  float scale = 1;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

DataType promoted_type(DataType a, DataType b);

struct DivideArguments {
  static constexpr std::string_view kKernel = "Divide";
  Tensor a;
  Tensor b;
  Tensor output;
  float scale;
};

}  // namespace npu
