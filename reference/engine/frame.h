#pragma once

#include <deque>
#include <map>
#include <memory>

#include "reference/engine/operator.h"

namespace opcert {

// Graphs in graphs, and functions that call functions.
inline constexpr int kMaxNesting = 64;

// One run of one graph: the values that have a name in it.
class Frame {
 public:
  // For the main graph.
  Frame(const Model& model, Evaluation& evaluation)
      : model_(model), opsets_(model.opsets), evaluation_(evaluation) {}

  // Throws InvalidModel or NoExpectation, naming the node.
  Outputs run(const Graph& graph, ExpectedValues inputs);

 private:
  class Call;

  // A subgraph sees the names of `outer`. A function does not, and has imports of its own.
  Frame(const Frame& outer, const Opsets& opsets, bool sees_outer);

  void define(std::string_view name, ExpectedValue value);
  // Null for an input of a function that its caller omits.
  const ExpectedValue* find(std::string_view name) const;
  // Those of a node that may be fused are kept in `loosened`, which is null for any other.
  Inputs inputs_of(const GraphNode& node, std::deque<ExpectedValue>* loosened) const;

  Outputs run_nodes(const Graph& graph);
  void run_node(const GraphNode& node, bool may_be_fused);
  Outputs run_operator(const GraphNode& node, const Inputs& inputs);
  Outputs run_function(const Function& function, const GraphNode& caller, const Inputs& inputs) const;

  const Model& model_;
  const Opsets& opsets_;
  Evaluation& evaluation_;
  const Frame* outer_ = nullptr;
  int depth_ = 0;
  std::map<std::string_view, ExpectedValue> values_;
  // The inputs of a function, which its caller owns.
  std::map<std::string_view, const ExpectedValue*> arguments_;
};

}  // namespace opcert
