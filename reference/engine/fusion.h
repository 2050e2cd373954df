#pragma once

#include "reference/engine/operator.h"

// An optimiser may merge neighbouring arithmetic: it folds a scale into weights, or multiplies and adds at
// once. That rounds each operand again, which the bounds of the nodes one by one do not allow for.
namespace opcert {

// The nodes of that kind that read the result of another, or whose result another reads.
std::set<const GraphNode*> fusable_nodes(const Graph& graph);

// The operand as a fused kernel may see it: each finite float within a few roundings of what it was.
ExpectedValue loosened_by_fusion(const ExpectedValue& operand);

}  // namespace opcert
