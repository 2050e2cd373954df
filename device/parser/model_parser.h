#pragma once

#include <cstddef>

#include "device/runtime/graph.h"

namespace npu {

// Lowers a serialized ModelProto to device ops, or throws a Refusal that names the node.
Graph parse_model(const void* proto, size_t size);

}  // namespace npu
