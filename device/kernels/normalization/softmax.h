#pragma once

#include "device/runtime/op.h"

namespace npu {

// Along one axis, which counts from the front.
Tensor launch_softmax(Executor& executor, const Tensor& input, int64_t axis, bool takes_log = false);

}  // namespace npu
