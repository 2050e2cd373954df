#pragma once

#include "device/runtime/op.h"

namespace npu {

// Contracts its operands from left to right, each step as one launch_matmul(), whose types it takes.
struct Einsum {
  static constexpr bool kPacksWeights = true;
  static constexpr char kEllipsis = '.';

  // Letters, and at most one kEllipsis each. The output's letters differ, and each is in some term.
  std::vector<std::string> terms;
  std::string output;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
