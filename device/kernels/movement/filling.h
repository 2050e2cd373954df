#pragma once

#include "device/runtime/op.h"

// Ops that write a constant into all of a tensor, or a part of it.
namespace npu {

// Inputs: shape, and the value as a tensor of one element.
struct ConstantOfShape {
  std::string describe() const { return "ConstantOfShape"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: a matrix that gives the shape, and a scalar 1 that gives the type.
struct EyeLike {
  int64_t diagonal = 0;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: matrices, and optionally the diagonal that bounds the part to keep.
struct Trilu {
  bool upper = true;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct TriluArguments {
  static constexpr std::string_view kKernel = "Trilu";
  Tensor input;
  Tensor output;
  bool upper;
  // From minus the number of rows to the number of columns.
  int64_t diagonal;
};

}  // namespace npu
