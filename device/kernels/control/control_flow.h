#pragma once

#include "device/kernels/control/subroutine.h"

// The host steers these, and waits for the device only to read a condition or a count.
namespace npu {

using Bodies = std::vector<std::shared_ptr<const Graph>>;

// Input: the condition.
struct If {
  Subroutine then_branch;
  Subroutine else_branch;

  std::string describe() const { return "If"; }
  Bodies bodies() const { return {then_branch.graph, else_branch.graph}; }
  Values launch(Executor& executor, const Operands& in) const;
};

// Inputs: an optional trip count, an optional condition, and the carried values.
struct Loop {
  Subroutine body;
  size_t carried = 0;

  std::string describe() const;
  Bodies bodies() const { return {body.graph}; }
  Values launch(Executor& executor, const Operands& in) const;
};

// Inputs: the states, then one tensor for each of `inputs`.
struct Scan {
  struct Direction {
    int64_t axis = 0;
    bool is_backward = false;
  };

  Subroutine body;
  size_t states = 0;
  std::vector<Direction> inputs;
  std::vector<Direction> outputs;

  std::string describe() const;
  Bodies bodies() const { return {body.graph}; }
  Values launch(Executor& executor, const Operands& in) const;
};

// A Scan of each entry of a leading batch axis. Its first input is optional: the length of each.
struct BatchedScan {
  Scan scan;

  std::string describe() const { return "Batched" + scan.describe(); }
  Bodies bodies() const { return scan.bodies(); }
  Values launch(Executor& executor, const Operands& in) const;
};

// Inputs: a sequence, and further sequences or tensors.
struct SequenceMap {
  Subroutine body;

  std::string describe() const { return "SequenceMap"; }
  Bodies bodies() const { return {body.graph}; }
  Values launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
