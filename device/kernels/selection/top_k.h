#pragma once

#include "device/runtime/op.h"

namespace npu {

// Inputs: data of any real or integer type, and k as a list of one. Outputs: values and indices, best first.
// Equal values keep their order, and NaN is the largest.
struct TopK {
  int64_t axis = -1;
  bool largest = true;

  std::string describe() const;
  Values launch(Executor& executor, const Operands& in) const;
};

// Kernels sort a key and its index as one word.
inline constexpr int64_t kMaxRankedLength = int64_t{1} << 32;

struct TopKArguments {
  static constexpr std::string_view kKernel = "TopK";
  bool largest;
  Tensor input;  // Along its last axis.
  Tensor values;
  Tensor indices;
};

}  // namespace npu
