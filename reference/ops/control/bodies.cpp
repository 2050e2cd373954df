#include "reference/ops/control/bodies.h"

#include <algorithm>

#include "reference/ops/common/axes.h"
#include "reference/ops/common/concatenate.h"

namespace opcert {
namespace {

bool fits(const ExpectedValue& value, const ValueType& declared) {
  if (declared.element == ElementType::undefined) return true;
  const ValueType actual = type_of(value);
  if (actual.element != declared.element || actual.sequence != declared.sequence ||
      actual.optional != declared.optional)
    return false;
  return !actual.shape || !declared.shape ||
         std::ranges::equal(*actual.shape, *declared.shape,
                            [](int64_t dim, int64_t wanted) { return wanted < 0 || dim == wanted; });
}

void check_declarations(const Node& node, const ExpectedValues& values,
                        const std::vector<NamedType>& declared) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (!fits(values[i], declared[i].type)) node.mark_unfair("a value is not what its subgraph declares");
  }
}

}  // namespace

const Graph& body_of(const Node& node, std::string_view attribute, size_t inputs, size_t outputs) {
  const Graph& graph = *node.attr<Subgraph>(attribute);
  require(graph.inputs.size() == inputs, "'{}' must have {} inputs, not {}", attribute, inputs,
          graph.inputs.size());
  require(graph.outputs.size() == outputs, "'{}' must have {} outputs, not {}", attribute, outputs,
          graph.outputs.size());
  return graph;
}

Outputs run_body(const Node& node, const Graph& body, ExpectedValues inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    // A loop may start with an optional and carry its content from then on, as in ONNX's own example.
    if (body.inputs[i].type.optional && inputs[i].kind != ValueKind::optional)
      inputs[i] = ExpectedValue(ValueKind::optional, inputs[i].element_type, {inputs[i]});
  }
  check_declarations(node, inputs, body.inputs);
  Outputs outputs = node.run(body, std::move(inputs));
  check_declarations(node, outputs, body.outputs);
  return outputs;
}

Expected stack_turns(const std::vector<Expected>& turns, int64_t spelled_axis, const NamedType& declared) {
  if (turns.empty()) {
    std::optional<Shape> shape = declared.type.shape;
    if (!shape || declared.type.element == ElementType::undefined ||
        std::ranges::any_of(*shape, [](int64_t dim) { return dim < 0; }))
      raise<NoExpectation>("there are no turns, and the body does not declare the shape of '{}'",
                           declared.name);
    shape->insert(shape->begin() + normalize_axis(spelled_axis, std::ssize(*shape) + 1), 0);
    return {declared.type.element, *shape};
  }
  std::vector<const Expected*> parts;
  parts.reserve(turns.size());
  for (const Expected& turn : turns) parts.push_back(&turn);
  return stack(parts, spelled_axis);
}

Expected tensor_result(ExpectedValue value, const NamedType& declared) {
  require(value.kind == ValueKind::tensor, "the body's output '{}' must be a tensor", declared.name);
  return std::move(value.tensor);
}

}  // namespace opcert
