#pragma once

#include "device/runtime/op.h"

namespace npu {

enum class PadMode { constant, reflect, edge, wrap };

// Inputs: data, pads, and optionally constant_value and axes. It crops before it pads.
struct Pad {
  PadMode mode = PadMode::constant;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
