#pragma once

#include "device/kernels/pooling/window.h"
#include "device/runtime/op.h"

namespace npu {

// Inputs: the maxima, their indices in the whole output, and optionally the output's shape.
struct MaxUnpool {
  Window window;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// The kernel clears the output, and refuses an index that is out of range.
struct MaxUnpoolArguments {
  static constexpr std::string_view kKernel = "MaxUnpool";
  Tensor maxima;
  Tensor indices;
  Tensor output;
};

}  // namespace npu
