#pragma once

#include "reference/engine/operator.h"

namespace opcert {

// Throws InvalidModel unless the node's attributes, inputs and outputs are what the schema allows.
void check_against_schema(const GraphNode& node, const Inputs& inputs, const Schema& schema);

// The same for the types that came out, which an attribute or a subgraph may have chosen.
void check_output_types(const GraphNode& node, const Outputs& outputs, const Schema& schema);

}  // namespace opcert
