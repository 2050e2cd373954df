#pragma once

#include "device/runtime/op.h"

// An image [N, C, D1, ...] that is stored as [N, D1, ..., C], which is called NHWC at any rank. Convolutions
// compute in that layout, and hand it only to each other.
namespace npu {

inline bool has_channels_last(const Tensor& image) { return image.storage != image.original; }

Tensor allocate_channels_last(Executor& executor, DataType type, const Dims& dims);

// Each gives the image itself if it is stored that way already.
Tensor launch_to_channels_last(Executor& executor, const Tensor& image);
Tensor launch_to_channels_first(Executor& executor, const Tensor& image);

}  // namespace npu
