#pragma once

#include "reference/engine/operator.h"

namespace opcert {

// Throws InvalidModel unless the node's attributes, inputs and outputs are what the schema allows.
void check_against_schema(const GraphNode& node, const Inputs& inputs, const Schema& schema);

}  // namespace opcert
