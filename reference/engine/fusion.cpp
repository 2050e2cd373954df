#include "reference/engine/fusion.h"

#include <algorithm>
#include <array>

namespace opcert {
namespace {

// In epsilons. A product has two operands, and so gets the 8 of a portable square root, a division and a
// product.
constexpr Real kFusionError = 4;

bool is_fusable(const GraphNode& node) {
  constexpr std::array<std::string_view, 9> kOperators{
      "Add", "Sub", "Mul", "Div", "Conv", "ConvTranspose", "MatMul", "Gemm", "BatchNormalization"};
  return node.domain == kOnnxDomain && std::ranges::count(kOperators, node.op_type) > 0 &&
         !node.outputs.empty();
}

}  // namespace

std::set<const GraphNode*> fusable_nodes(const Graph& graph) {
  std::set<const GraphNode*> nodes;
  std::map<std::string_view, const GraphNode*> by_output;
  for (const GraphNode& node : graph.nodes) {
    if (!is_fusable(node)) continue;
    for (const std::string& input : node.inputs) {
      if (const auto maker = by_output.find(input); maker != by_output.end())
        nodes.insert({maker->second, &node});
    }
    by_output[node.outputs[0]] = &node;
  }
  return nodes;
}

ExpectedValue loosened_by_fusion(const ExpectedValue& operand) {
  ExpectedValue loosened = operand;
  if (operand.kind != ValueKind::tensor || !is_float(operand.element_type)) return loosened;
  const Real share = kFusionError * float_format(operand.element_type).epsilon();
  for (int64_t i = 0; i < operand.tensor.size(); ++i) {
    Bounded number = operand.tensor.number(i);
    if (!number.is_finite() || number.magnitude() == 0) continue;
    const Real error = share * number.magnitude();
    number.low -= error;
    number.high += error;
    loosened.tensor.set(i, number);
    loosened.tensor.set_rule(i, operand.tensor.rule(i));
  }
  return loosened;
}

}  // namespace opcert
