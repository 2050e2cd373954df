#pragma once

#include "device/runtime/op.h"

namespace npu {

// Stores an NCHW tensor as NC1HWC0. Its original layout stays.
Tensor launch_to_nc1hwc0(Executor& executor, const Tensor& input);

}  // namespace npu
