// The operators of one operand, which are each one Unary.
#include "device/parser/plugins/common/lowering.h"

namespace npu {
namespace {

// For an operator without attributes whose one input is of a floating type.
Plugin on_floats(UnaryFunction function, std::string_view input, int64_t bfloat16_since) {
  return [=](NodeParser& node) -> Edges {
    return {emit_unary(node, {function}, node.input(input, node.floats(bfloat16_since)))};
  };
}

// For one that takes these integers too.
Plugin on_numbers(UnaryFunction function, std::string_view input, TypeSet integers) {
  return [=](NodeParser& node) -> Edges {
    return {emit_unary(node, {function}, node.input(input, node.floats(13) | integers))};
  };
}

// For an activation whose one attribute is `alpha`.
Plugin with_alpha(UnaryFunction function, float fallback, int64_t bfloat16_since) {
  return [=](NodeParser& node) -> Edges {
    const Edge x = node.input("X", node.floats(bfloat16_since));
    return {emit_unary(node, {function, node.real("alpha", {fallback})}, x)};
  };
}

Edges parse_erf(NodeParser& node) {
  const Edge x = node.input("input", node.opset() < 13 ? kClassicNumbers : kFloats);
  return {emit_unary(node, {UnaryFunction::erf}, x)};
}

Edges parse_relu(NodeParser& node) {
  const Edge x = node.input("X", node.floats(13) | node.since(14, kSignedIntegers));
  return {emit_unary(node, {UnaryFunction::relu}, x)};
}

Edges parse_celu(NodeParser& node) {
  const Edge x = node.input("X", {OPCERT_FLOAT});
  return {emit_unary(node, {UnaryFunction::celu, node.real("alpha", {1})}, x)};
}

Edges parse_selu(NodeParser& node) {
  const Edge x = node.input("X", node.floats(22));
  const float alpha = node.real("alpha", {1.67326319217681884765625F});
  const float gamma = node.real("gamma", {1.05070102214813232421875F});
  return {emit_unary(node, {UnaryFunction::selu, alpha, gamma}, x)};
}

Edges parse_gelu(NodeParser& node) {
  const Edge x = node.input("X", kFloats);
  const bool is_exact = node.choice("approximate", {"none", "tanh"}) == 0;
  return {emit_unary(node, {is_exact ? UnaryFunction::gelu : UnaryFunction::gelu_tanh}, x)};
}

Edges parse_hard_sigmoid(NodeParser& node) {
  const Edge x = node.input("X", node.floats(22));
  const Unary op{UnaryFunction::hard_sigmoid, node.real("alpha", {0.2F}), node.real("beta", {0.5F})};
  return {emit_unary(node, op, x)};
}

Edges parse_shrink(NodeParser& node) {
  const Edge x = node.input("input", kClassicNumbers);
  return {emit_unary(node, {UnaryFunction::shrink, node.real("lambd", {0.5F}), node.real("bias", {0})}, x)};
}

const RegisterPlugins kFunctions({
    {"Abs", 6, on_numbers(UnaryFunction::abs, "X", kIntegers)},
    {"Neg", 6, on_numbers(UnaryFunction::neg, "X", kSignedIntegers)},
    {"Sign", 9, on_numbers(UnaryFunction::sign, "input", kIntegers)},
    {"Ceil", 6, on_floats(UnaryFunction::ceil, "X", 13)},
    {"Floor", 6, on_floats(UnaryFunction::floor, "X", 13)},
    {"Round", 11, on_floats(UnaryFunction::round, "X", 22)},
    {"Reciprocal", 6, on_floats(UnaryFunction::reciprocal, "X", 13)},
    {"Sqrt", 6, on_floats(UnaryFunction::sqrt, "X", 13)},
    {"Exp", 6, on_floats(UnaryFunction::exp, "input", 13)},
    {"Log", 6, on_floats(UnaryFunction::log, "input", 13)},
    {"Erf", 9, parse_erf},
    {"Sin", 7, on_floats(UnaryFunction::sin, "input", 22)},
    {"Cos", 7, on_floats(UnaryFunction::cos, "input", 22)},
    {"Tan", 7, on_floats(UnaryFunction::tan, "input", 22)},
    {"Asin", 7, on_floats(UnaryFunction::asin, "input", 22)},
    {"Acos", 7, on_floats(UnaryFunction::acos, "input", 22)},
    {"Atan", 7, on_floats(UnaryFunction::atan, "input", 22)},
    {"Sinh", 9, on_floats(UnaryFunction::sinh, "input", 22)},
    {"Cosh", 9, on_floats(UnaryFunction::cosh, "input", 22)},
    {"Tanh", 6, on_floats(UnaryFunction::tanh, "input", 13)},
    {"Asinh", 9, on_floats(UnaryFunction::asinh, "input", 22)},
    {"Acosh", 9, on_floats(UnaryFunction::acosh, "input", 22)},
    {"Atanh", 9, on_floats(UnaryFunction::atanh, "input", 22)},
});

const RegisterPlugins kActivations({
    {"Sigmoid", 6, on_floats(UnaryFunction::sigmoid, "X", 13)},
    {"Softplus", 1, on_floats(UnaryFunction::softplus, "X", 22)},
    {"Softsign", 1, on_floats(UnaryFunction::softsign, "input", 22)},
    {"Relu", 6, parse_relu},
    {"LeakyRelu", 6, with_alpha(UnaryFunction::leaky_relu, 0.01F, 16)},
    {"ThresholdedRelu", 10, with_alpha(UnaryFunction::thresholded_relu, 1, 22)},
    {"Elu", 6, with_alpha(UnaryFunction::elu, 1, 22)},
    {"Selu", 6, parse_selu},
    {"Celu", 12, parse_celu},
    {"Gelu", 20, parse_gelu},
    {"HardSigmoid", 6, parse_hard_sigmoid},
    {"HardSwish", 14, on_floats(UnaryFunction::hard_swish, "X", 22)},
    {"Swish", 24, with_alpha(UnaryFunction::swish, 1, 24)},
    {"Mish", 18, on_floats(UnaryFunction::mish, "X", 22)},
    {"Shrink", 9, parse_shrink},
});

}  // namespace
}  // namespace npu
