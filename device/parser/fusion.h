#pragma once

#include "device/runtime/graph.h"

namespace npu {

// Merges into each Conv the Add and the Relu that follow it, where nothing else needs what lies between, and
// leaves the channels last in a result that only convolutions read. A graph without a Conv stays as it is.
void fuse_convolutions(Graph& graph);

}  // namespace npu
