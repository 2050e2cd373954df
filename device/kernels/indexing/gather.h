#pragma once

#include "device/runtime/op.h"

namespace npu {

// As ONNX's Gather, along an axis that counts from the front. The kernel refuses an index that is out of
// range.
Tensor launch_gather(Executor& executor, const Tensor& data, const Tensor& indices, int64_t axis);

}  // namespace npu
