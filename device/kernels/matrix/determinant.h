#pragma once

#include "device/runtime/op.h"

namespace npu {

// Of the square matrices in the last two axes of a double tensor.
struct Determinant {
  std::string describe() const { return "Determinant"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct DeterminantArguments {
  static constexpr std::string_view kKernel = "Determinant";
  Tensor matrices;
  Tensor output;
};

}  // namespace npu
