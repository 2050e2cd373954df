#pragma once

#include "device/runtime/graph.h"

namespace npu {

// A subgraph as a control-flow op holds it. What it captures from the graphs around it is among the op's
// operands.
struct Subroutine {
  std::shared_ptr<const Graph> graph;
  size_t first_capture = 0;
  // For each output, its shape if the model fixes all of it.
  std::vector<std::optional<Dims>> output_dims;

  Values call(Executor& executor, const Operands& in, Values arguments) const;

  // Joins what the turns of a loop gave for one output along a new axis, which may count from the back.
  Tensor stack(Executor& executor, size_t output, const std::vector<Tensor>& turns, int64_t axis) const;
};

}  // namespace npu
