#pragma once

#include <map>

#include "device/runtime/graph.h"

namespace npu {

// Collects steps, and runs at once those whose inputs are all constants.
class GraphBuilder {
 public:
  explicit GraphBuilder(Backend& backend) : backend_(backend) {}

  Backend& backend() const { return backend_; }

  Edge add_input(ValueType type);
  Edge add_constant(ValueType type, Value value);
  // Fills in the step's outputs, and returns them.
  Edges add_step(Graph::Step step, const std::vector<ValueType>& output_types);

  // Null unless the edge is a constant.
  const Value* constant(const Edge& edge) const;

  // Brings in an edge of the enclosing graph: as a constant if it is one, and otherwise as a further input.
  Edge capture(const GraphBuilder& outer, const Edge& edge);
  // The enclosing graph's edges that those further inputs stand for.
  const Edges& captured() const { return captured_; }

  // `optimise` may rewrite the steps, before the lifetimes of their values are worked out.
  Graph finish(Edges outputs, void (*optimise)(Graph&));

 private:
  Edge new_edge(ValueType type);
  void set_constant(const Edge& edge, Value value);
  void fold(Graph::Step& step);

  Backend& backend_;
  Graph graph_;
  Edges captured_;
  std::map<size_t, size_t> inner_by_outer_slot_;
};

}  // namespace npu
