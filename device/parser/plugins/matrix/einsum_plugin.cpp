#include <algorithm>

#include "device/kernels/matrix/einsum.h"
#include "device/parser/plugins/common/lowering.h"

namespace npu {
namespace {

bool is_subscript(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
}

std::string parse_term(std::string term) {
  const size_t ellipsis = term.find("...");
  if (ellipsis != std::string::npos) term.erase(ellipsis, 3);
  check(std::ranges::all_of(term, is_subscript),
        "attribute 'equation' has a term with more than letters and one ellipsis");
  if (ellipsis != std::string::npos) term.insert(ellipsis, 1, Einsum::kEllipsis);
  return term;
}

// The ellipsis, and then the letters that appear once, in order.
std::string implicit_output(const std::string& inputs) {
  std::string output(1, Einsum::kEllipsis);
  for (char letter = 'A'; letter <= 'z'; ++letter) {
    if (std::ranges::count(inputs, letter) == 1) output += letter;
  }
  return output;
}

Einsum parse_equation(std::string equation) {
  std::erase(equation, ' ');
  const size_t arrow = equation.find("->");
  const std::string inputs = equation.substr(0, arrow);
  Einsum op;
  for (size_t first = 0; first <= inputs.size();) {
    const size_t comma = std::min(inputs.find(',', first), inputs.size());
    op.terms.push_back(parse_term(inputs.substr(first, comma - first)));
    first = comma + 1;
  }
  op.output = arrow == std::string::npos ? implicit_output(inputs) : parse_term(equation.substr(arrow + 2));
  for (const char letter : op.output) {
    if (letter == Einsum::kEllipsis) continue;
    check(inputs.find(letter) != std::string::npos && std::ranges::count(op.output, letter) == 1,
          "attribute 'equation' has '{}' in its output twice, or in no input", letter);
  }
  return op;
}

Edges parse_einsum(NodeParser& node) {
  Edges operands = node.variadic_input("Inputs", kClassicNumbers);
  Einsum op = parse_equation(node.required<std::string>("equation"));
  check(op.terms.size() == operands.size(), "attribute 'equation' has {} terms for {} inputs",
        op.terms.size(), operands.size());
  const DataType type = operands[0].type;
  const DataType working = kNarrowIntegers.has(type) ? OPCERT_INT32 : working_type(type);
  for (Edge& operand : operands) operand = emit_cast(node, operand, working);
  return {emit_cast(node, node.emit(std::move(op), std::move(operands), working), type)};
}

const RegisterPlugins kEinsumPlugins({{"Einsum", 12, parse_einsum}});

}  // namespace
}  // namespace npu
