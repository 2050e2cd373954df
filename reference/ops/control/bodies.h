#pragma once

#include "reference/engine/operator.h"

// What the operators with subgraphs share.
namespace opcert {

// The graph in an attribute. Throws InvalidModel unless it has so many inputs and outputs.
const Graph& body_of(const Node& node, std::string_view attribute, size_t inputs, size_t outputs);

// Runs it. A value that is not what the graph declares makes the case unfair: runtimes differ in whether they
// look.
Outputs run_body(const Node& node, const Graph& body, ExpectedValues inputs);

// The results of all turns, joined along a new axis. With no turns, the graph's declaration gives the shape.
Expected stack_turns(const std::vector<Expected>& turns, int64_t spelled_axis, const NamedType& declared);

// Throws InvalidModel if it is a sequence or an optional.
Expected tensor_result(ExpectedValue value, const NamedType& declared);

}  // namespace opcert
