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

// Adds so many elements before and after each axis. A negative count removes them. `fill` has one element.
Tensor launch_pad(Executor& executor, const Tensor& input, const Dims& before, const Dims& after,
                  const Tensor& fill);

}  // namespace npu
