#pragma once

#include "device/runtime/op.h"

namespace npu {

// Inputs: boxes [N, 4], scores [N], and three scalars: the most boxes to keep, the overlap above which a box
// is suppressed, and the score that a box must exceed. Gives int32 indices by falling score, and their
// number.
struct NonMaxSuppressionV4 {
  // With zeros.
  bool pad_to_max_output_size = false;

  std::string describe() const;
  Values launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
