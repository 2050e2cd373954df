#pragma once

#include "device/runtime/op.h"

// Cutting tensors, and joining them. A part that is one run of its input is a view.
namespace npu {

// Inputs: data, starts, ends, and optionally axes and steps.
struct Slice {
  std::string describe() const { return "Slice"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: data, and optionally the length of each part.
struct Split {
  int64_t axis = 0;
  int64_t parts = 1;
  // Without lengths, whether an axis that `parts` does not divide is allowed.
  bool last_may_be_shorter = false;

  std::string describe() const;
  Values launch(Executor& executor, const Operands& in) const;
};

// Inputs: data, and an optional split.
struct SplitToSequence {
  int64_t axis = 0;
  bool keep_dims = true;

  std::string describe() const;
  Sequence launch(Executor& executor, const Operands& in) const;
};

struct Concat {
  int64_t axis = 0;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
