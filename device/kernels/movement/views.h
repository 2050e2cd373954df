#pragma once

#include "device/runtime/op.h"

// Ops that the graph resolves by itself: they read a shape, or give the same memory another, and launch
// nothing.
namespace npu {

// Inputs: data, shape.
struct Reshape {
  bool allow_zero = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct Flatten {
  int64_t axis = 1;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: data, and optionally axes.
struct Squeeze {
  std::string describe() const { return "Squeeze[view]"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: data, and optionally axes, which replace `axis`.
struct Unsqueeze {
  int64_t axis = 0;

  std::string describe() const { return "Unsqueeze[view]"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Both bounds may count from the back, and are clamped to the rank.
struct Shape {
  int64_t start = 0;
  int64_t end = INT64_MAX;

  std::string describe() const { return "Shape"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct Size {
  std::string describe() const { return "Size"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
