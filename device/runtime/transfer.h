#pragma once

#include "device/runtime/executor.h"

// Between ONNX's layout, which packs 4- and 2-bit elements, and the device's, which does not.
namespace npu {

// Both refuse data that does not fit the shape. The first copies it; for the second it must outlive the
// tensor.
Tensor copy_to_device(Backend& backend, DataType type, const Dims& dims, const void* data, size_t bytes);
Tensor lend_to_device(Backend& backend, DataType type, const Dims& dims, const void* data, size_t bytes);

void copy_from_device(Backend& backend, const Tensor& tensor, void* data);

}  // namespace npu
