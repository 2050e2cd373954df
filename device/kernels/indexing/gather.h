#pragma once

#include "device/runtime/op.h"

namespace npu {

// Inputs: data, indices.
struct Gather {
  int64_t axis = 0;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// As ONNX's Gather, along an axis that counts from the front. The kernel refuses an index that is out of
// range.
Tensor launch_gather(Executor& executor, const Tensor& data, const Tensor& indices, int64_t axis);

struct GatherArguments {
  static constexpr std::string_view kKernel = "Gather";
  Tensor data;     // [outer, length, inner]
  Tensor indices;  // int32 or int64; checked even if the output is empty.
  Tensor output;   // [outer, number of indices, inner]
};

}  // namespace npu
