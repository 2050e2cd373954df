#pragma once

#include "device/runtime/op.h"

namespace npu {

// Quantises floats to uint8 over their own range, widened to include 0. Outputs: y, its scale and zero point.
struct DynamicQuantize {
  std::string describe() const { return "DynamicQuantize"; }
  Values launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
