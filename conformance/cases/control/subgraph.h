#pragma once

#include "conformance/cases/draft.h"

namespace opcert {

// A subgraph in the making. It uses as few other operators as it can, so that a cell of If or Loop depends on
// little else.
class SubgraphDraft {
 public:
  // `prefix` keeps its names apart from those of every other graph.
  SubgraphDraft(Draft& draft, std::string prefix) : draft_(draft), prefix_(std::move(prefix)) {}

  NamedType input(const ValueType& type);
  void output(const NamedType& value) { graph_.outputs.push_back(value); }

  // A value of the outermost graph, which the subgraph reads without being given it.
  NamedType captured(Value value);
  // An initializer of the subgraph itself, where the file format allows one, or else a captured tensor.
  NamedType constant(Tensor tensor);

  // Whether the operator's first input can have this type at the draft's opset.
  bool can_apply(std::string_view op, const ValueType& type) const;
  NamedType apply(const std::string& op, const std::vector<NamedType>& inputs, const ValueType& result,
                  std::vector<Attribute> attributes = {});
  // The same value under a new name. Identity lacks some of the types that If takes; a Loop carries those.
  NamedType copy_of(const NamedType& value);

  Subgraph finish() { return std::make_shared<const Graph>(std::move(graph_)); }

 private:
  std::string new_name() { return prefix_ + "_" + std::to_string(names_++); }

  Draft& draft_;
  std::string prefix_;
  int names_ = 0;
  Graph graph_;
};

inline ValueType scalar_type(ElementType element) { return {.element = element, .shape = Shape{}}; }

}  // namespace opcert
