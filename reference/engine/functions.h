#pragma once

#include "reference/values/model.h"

namespace opcert {

// Null if the model does not define the node's operator.
const Function* find_function(const Model& model, const GraphNode& node);

// The function's body, with the caller's attributes in place of the references to them.
Graph body_for(const Function& function, const GraphNode& caller);

}  // namespace opcert
