#pragma once

#include "device/runtime/op.h"

namespace npu {

// Running sums or products. Inputs: floats, doubles or 32- or 64-bit integers, which wrap; and the axis.
struct Cumulate {
  bool multiplies = false;
  bool exclusive = false;
  bool reverse = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct CumulateArguments {
  static constexpr std::string_view kKernel = "Cumulate";
  Cumulate op;
  AxisSplit split;
  Tensor input;
  Tensor output;
};

}  // namespace npu
