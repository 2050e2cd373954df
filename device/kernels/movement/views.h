#pragma once

#include "device/runtime/op.h"

// Ops that the graph resolves by itself: they give the same memory another shape, and launch nothing.
namespace npu {

// Inputs: data, shape.
struct Reshape {
  bool allow_zero = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct Unsqueeze {
  int64_t axis = 0;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
