#pragma once

#include "device/runtime/op.h"

// Gathers in which each index stands for a point on several axes. Inputs: data, indices.
namespace npu {

struct GatherElements {
  int64_t axis = 0;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct GatherND {
  int64_t batch_dims = 0;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
