#include "conformance/cases/control/subgraph.h"

#include <algorithm>

#include "reference/values/text.h"

namespace opcert {

NamedType SubgraphDraft::input(const ValueType& type) { return graph_.inputs.emplace_back(new_name(), type); }

NamedType SubgraphDraft::captured(Value value) {
  NamedType named{new_name(), type_of(value)};
  if (value.kind == ValueKind::tensor && draft_.one_in("captured is constant", 4)) {
    draft_.model.initializers.emplace(named.name, std::move(value.tensor));
  } else {
    draft_.model.inputs.push_back(named);
    draft_.inputs.push_back(std::move(value));
  }
  return named;
}

NamedType SubgraphDraft::constant(Tensor tensor) {
  // Before opset 9, the file format makes every initializer an input too.
  if (draft_.opset() < 9) return captured(std::move(tensor));
  NamedType named{new_name(), {.element = tensor.type(), .shape = tensor.shape()}};
  graph_.initializers.emplace(named.name, std::move(tensor));
  return named;
}

bool SubgraphDraft::can_apply(std::string_view op, const ValueType& type) const {
  const Schema* schema = schema_in_force(kOnnxDomain, op, draft_.opset());
  return schema != nullptr &&
         std::ranges::count(schema->constraint(schema->inputs[0].type)->allowed, to_text(type)) > 0;
}

NamedType SubgraphDraft::apply(const std::string& op, const std::vector<NamedType>& inputs,
                               const ValueType& result, std::vector<Attribute> attributes) {
  GraphNode& node = graph_.nodes.emplace_back(
      GraphNode{.op_type = op, .outputs = {new_name()}, .attributes = std::move(attributes)});
  for (const NamedType& operand : inputs) node.inputs.push_back(operand.name);
  return {node.outputs[0], result};
}

NamedType SubgraphDraft::copy_of(const NamedType& value) {
  if (can_apply("Identity", value.type)) return apply("Identity", {value}, value.type);
  SubgraphDraft body(draft_, new_name());
  body.input(scalar_type(ElementType::int64));
  body.output(body.input(scalar_type(ElementType::boolean)));
  body.output(body.input(value.type));
  return apply("Loop", {constant(Tensor::scalar(ElementType::int64, 1)), {}, value}, value.type,
               {{"body", body.finish()}});
}

}  // namespace opcert
