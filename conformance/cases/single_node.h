#pragma once

#include "reference/engine/schema.h"

// Taking one node out of a larger model.
namespace opcert {

// Each once: its inputs, and what its subgraphs read from around them.
std::vector<std::string> names_read_by(const GraphNode& node);

// With the model's imports, the functions that it calls, and its outputs as the graph's. It has no inputs
// yet.
Model model_of_node(const Model& whole, const GraphNode& node);

// The type of the node's cell, where the graph declares it.
std::optional<CellType> cell_type_of(const GraphNode& node, const Model& model);

// Removes the inputs and initializers that no node reads and that are no outputs.
void drop_unread_operands(Model& model, Values& inputs);

}  // namespace opcert
