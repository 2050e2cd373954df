// Arithmetic on two or more operands.
#include "device/parser/plugins/common/lowering.h"

namespace npu {
namespace {

template <BinaryFunction kFunction>
Edges parse_arithmetic(NodeParser& node) {
  const Edge a = node.input("A", node.floats(13) | kWideIntegers | node.since(14, kNarrowIntegers));
  return {emit_binary(node, kFunction, a, node.input("B", {a.type}))};
}

Edges parse_mod(NodeParser& node) {
  const Edge a = node.input("A", kClassicNumbers | node.since(13, kBfloat16));
  const Edge b = node.input("B", {a.type});
  const bool is_fmod = node.flag("fmod", false);
  check(is_fmod || kIntegers.has(a.type), "attribute 'fmod' must be 1 for {}", type_name(a.type));
  return {emit_binary(node, is_fmod ? BinaryFunction::fmod : BinaryFunction::mod, a, b)};
}

Edges parse_pow(NodeParser& node) {
  const Edge base = node.input("X", node.floats(13) | node.since(12, {OPCERT_INT32, OPCERT_INT64}));
  const Edge exponent =
      node.input("Y", node.opset() < 12 ? TypeSet{base.type} : kClassicNumbers | node.since(15, kBfloat16));
  return {emit_binary(node, BinaryFunction::pow, base, exponent)};
}

Edges parse_prelu(NodeParser& node) {
  const Edge x = node.input("X", node.floats(16) | node.since(9, kWideIntegers));
  const Edge slope = node.input("slope", {x.type});
  return {node.emit(Binary{BinaryFunction::prelu, Broadcasting::second_to_first}, {x, slope}, x.type)};
}

// Combines them from left to right.
Edge emit_chain(NodeParser& node, BinaryFunction function, const Edges& operands) {
  const Binary op{function, node.opset() >= 8 ? Broadcasting::both_ways : Broadcasting::none};
  Edge result = operands[0];
  for (size_t i = 1; i < operands.size(); ++i) result = node.emit(op, {result, operands[i]}, result.type);
  return result;
}

template <BinaryFunction kFunction>
Edges parse_extreme(NodeParser& node) {
  const TypeSet types = node.floats(13) | node.since(12, kIntegers);
  return {emit_chain(node, kFunction, node.variadic_input("data_0", types))};
}

template <bool kIsMean>
Edges parse_sum_or_mean(NodeParser& node) {
  Edges terms = node.variadic_input("data_0", node.floats(13));
  const DataType type = terms[0].type;
  // Only the last step may round to 16 bits.
  if (kIsMean || terms.size() > 2) {
    for (Edge& term : terms) term = emit_widened(node, term);
  }
  Edge result = emit_chain(node, BinaryFunction::add, terms);
  if (kIsMean) {
    const Edge count = emit_scalar(node, result.type, static_cast<double>(terms.size()));
    result = emit_binary(node, BinaryFunction::div, result, count);
  }
  return {emit_cast(node, result, type)};
}

// An attribute until version 11, and an input from then on.
Edge clip_limit(NodeParser& node, std::string_view name, DataType type) {
  const std::optional<float> attribute = node.optional_real(name, {.until = 10});
  return attribute ? emit_scalar(node, type, *attribute) : node.optional_input(name, {type}, {.since = 11});
}

Edges parse_clip(NodeParser& node) {
  const Edge x = node.input("input", node.floats(13) | node.since(12, kIntegers));
  const Edge lowest = clip_limit(node, "min", x.type);
  const Edge highest = clip_limit(node, "max", x.type);
  return {node.emit(Clamp{}, {x, lowest, highest}, x.type)};
}

const RegisterPlugins kArithmetic({
    {"Add", 7, parse_arithmetic<BinaryFunction::add>},
    {"Sub", 7, parse_arithmetic<BinaryFunction::sub>},
    {"Mul", 7, parse_arithmetic<BinaryFunction::mul>},
    {"Div", 7, parse_arithmetic<BinaryFunction::div>},
    {"Mod", 10, parse_mod},
    {"Pow", 7, parse_pow},
    {"PRelu", 7, parse_prelu},
    {"Max", 6, parse_extreme<BinaryFunction::max>},
    {"Min", 6, parse_extreme<BinaryFunction::min>},
    {"Sum", 6, parse_sum_or_mean<false>},
    {"Mean", 6, parse_sum_or_mean<true>},
    {"Clip", 6, parse_clip},
});

}  // namespace
}  // namespace npu
