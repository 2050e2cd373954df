#pragma once

#include <cstddef>

#include "device/runtime/program.h"

namespace npu {

// Lowers a serialized ModelProto to device ops, folds its constants and fuses its convolutions, or throws a
// Refusal that names the node.
LoweredModel parse_model(const void* proto, size_t size, Backend& backend);

}  // namespace npu
