#pragma once

#include "device/runtime/op.h"

namespace npu {

// Inputs: the scalars start, limit and delta, of one type: float, double or int64.
struct Range {
  std::string describe() const { return "Range"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

// `count` whole numbers from `first` on, as int64.
Tensor launch_iota(Executor& executor, int64_t first, int64_t count);

// Element i is start + i * delta.
struct RangeArguments {
  static constexpr std::string_view kKernel = "Range";
  Tensor start;
  Tensor delta;
  Tensor output;
};

}  // namespace npu
