#pragma once

#include "device/runtime/op.h"

namespace npu {

// Inputs: int64 indices, an int64 depth, and the values [off, on].
struct OneHot {
  int64_t axis = -1;
  // Otherwise a negative index is out of range, and turns nothing on.
  bool counts_from_back = true;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct OneHotArguments {
  static constexpr std::string_view kKernel = "OneHot";
  bool counts_from_back;
  Tensor indices;
  Tensor on_value;
  Tensor output;  // [outer, depth, inner], and all off.
};

}  // namespace npu
