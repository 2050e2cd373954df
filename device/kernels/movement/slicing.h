#pragma once

#include "device/runtime/op.h"

// Cutting a tensor along an axis, and joining tensors along one.
namespace npu {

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

// Each of the `rows` rows of `whole` is one row of each part, one after the other.
struct RowPartsArguments {
  static constexpr std::string_view kKernel = "CopyRowParts";
  Tensor whole;
  std::vector<Tensor> parts;
  int64_t rows;
  bool into_parts;
};

}  // namespace npu
