// Comparisons, tests, and operators on bools and bits.
#include <limits>

#include "device/parser/plugins/common/lowering.h"
#include "device/parser/plugins/common/strings.h"

namespace npu {
namespace {

constexpr TypeSet kBools{OPCERT_BOOL};

Plugin on_one(UnaryFunction function, TypeSet types) {
  return [=](NodeParser& node) -> Edges { return {emit_unary(node, {function}, node.input("X", types))}; };
}

Plugin on_two(BinaryFunction function, TypeSet types) {
  return [=](NodeParser& node) -> Edges {
    const Edge a = node.input("A", types);
    return {emit_binary(node, function, a, node.input("B", {a.type}))};
  };
}

enum class Smaller { a, b };

Plugin ordering(BinaryFunction function, Smaller smaller, int64_t bfloat16_since) {
  return [=](NodeParser& node) -> Edges {
    const Edge a = node.input("A", node.floats(bfloat16_since) | node.since(9, kIntegers));
    const Edge b = node.input("B", {a.type});
    return {smaller == Smaller::a ? emit_binary(node, function, a, b) : emit_binary(node, function, b, a)};
  };
}

Edges parse_equal(NodeParser& node) {
  const Edge a =
      node.input("A", TypeSet{OPCERT_BOOL, OPCERT_INT32, OPCERT_INT64} | node.since(11, kClassicNumbers) |
                          node.since(13, kBfloat16) | node.since(19, {OPCERT_STRING}));
  const Edge b = node.input("B", {a.type});
  expect_comparable(a.type);
  return {emit_binary(node, BinaryFunction::equal, a, b)};
}

Edges parse_bit_shift(NodeParser& node) {
  const Edge x = node.input("X", kUnsignedIntegers);
  const Edge places = node.input("Y", {x.type});
  const bool is_left = node.required_choice("direction", {"LEFT", "RIGHT"}) == 0;
  return {emit_binary(node, is_left ? BinaryFunction::shift_left : BinaryFunction::shift_right, x, places)};
}

// The input of IsNaN or IsInf, in a type that the device computes with.
Edge tested_input(NodeParser& node, TypeSet types) {
  const Edge x = node.input("X", types | node.since(20, kFloats | kFloat8s));
  return kFloat8s.has(x.type) ? emit_cast(node, x, OPCERT_FLOAT) : x;
}

Edges parse_is_nan(NodeParser& node) {
  return {emit_unary(node, {UnaryFunction::is_nan}, tested_input(node, node.floats(13)))};
}

Edges parse_is_inf(NodeParser& node) {
  using Limits = std::numeric_limits<double>;
  const Edge x = tested_input(node, {OPCERT_FLOAT, OPCERT_DOUBLE});
  const bool negative = node.flag("detect_negative", true);
  const bool positive = node.flag("detect_positive", true);
  const Edge tested = negative && positive ? emit_unary(node, {UnaryFunction::abs}, x) : x;
  // Nothing equals NaN.
  const double sought = positive ? Limits::infinity() : negative ? -Limits::infinity() : Limits::quiet_NaN();
  return {emit_binary(node, BinaryFunction::equal, tested, emit_scalar(node, x.type, sought))};
}

Edges parse_where(NodeParser& node) {
  const Edge condition = node.input("condition", kBools);
  const Edge x = node.input("X", node.any_type(16));
  const Edge y = node.input("Y", {x.type});
  return {node.emit(Select{}, {condition, x, y}, x.type)};
}

const RegisterPlugins kLogic({
    {"Equal", 7, parse_equal},
    {"Less", 7, ordering(BinaryFunction::less, Smaller::a, 13)},
    {"Greater", 7, ordering(BinaryFunction::less, Smaller::b, 13)},
    {"LessOrEqual", 12, ordering(BinaryFunction::less_or_equal, Smaller::a, 16)},
    {"GreaterOrEqual", 12, ordering(BinaryFunction::less_or_equal, Smaller::b, 16)},
    {"IsNaN", 9, parse_is_nan},
    {"IsInf", 10, parse_is_inf},
    {"Not", 1, on_one(UnaryFunction::logical_not, kBools)},
    {"And", 7, on_two(BinaryFunction::logical_and, kBools)},
    {"Or", 7, on_two(BinaryFunction::logical_or, kBools)},
    {"Xor", 7, on_two(BinaryFunction::logical_xor, kBools)},
    {"BitwiseNot", 18, on_one(UnaryFunction::bitwise_not, kIntegers)},
    {"BitwiseAnd", 18, on_two(BinaryFunction::bitwise_and, kIntegers)},
    {"BitwiseOr", 18, on_two(BinaryFunction::bitwise_or, kIntegers)},
    {"BitwiseXor", 18, on_two(BinaryFunction::bitwise_xor, kIntegers)},
    {"BitShift", 11, parse_bit_shift},
    {"Where", 9, parse_where},
});

}  // namespace
}  // namespace npu
