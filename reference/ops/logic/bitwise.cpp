#include "reference/ops/common/elementwise.h"

namespace opcert {
namespace {

using BitOperation = std::function<Integer(Integer, Integer)>;

// Integer extends the sign, so its bits are those of every narrower type.
Operator bitwise(std::string_view name, int64_t version, const BitOperation& operation,
                 std::string_view rule) {
  const auto on_bools = [operation](Real a, Real b) {
    return static_cast<Real>(operation(a != 0 ? 1 : 0, b != 0 ? 1 : 0));
  };
  const auto evaluate = [=](const Node&, const Inputs& in) -> Outputs {
    const ElementType type = in.tensor(0).type();
    return {map_pairs(in.tensor(0), in.tensor(1), type, [&](const Bounded& a, const Bounded& b) {
      // A bool in doubt has no values but its ends, and false AND anything is still false.
      return type == ElementType::boolean ? range_at_corners(a, b, std::cref(on_bools))
                                          : exact_if_certain(a, b, operation);
    })};
  };
  return {.name = name,
          .versions = {version},
          .evaluate = evaluate,
          .shape_rule = kLikeTheBroadcastOperands,
          .value_rule = {rule}};
}

// Flipping every bit mirrors the range of the type.
Outputs complement(const Node&, const Inputs& in) {
  const ElementType type = in.tensor(0).type();
  const Bounded all_ones = Bounded::exactly(static_cast<Real>(lowest_of(type) + highest_of(type)));
  return {map_each(in.tensor(0), type,
                   [&](const Bounded& x) { return range_at_corners(all_ones, x, std::minus<>()); })};
}

Outputs bit_shift(const Node& node, const Inputs& in) {
  const bool left = node.one_of("direction", {"LEFT", "RIGHT"}) == "LEFT";
  const ElementType type = in.tensor(0).type();
  const BitOperation shift = [&](Integer x, Integer count) -> Integer {
    if (count >= bits_of(type)) return 0;
    return left ? (x << count) & highest_of(type) : x >> count;
  };
  return {map_pairs(in.tensor(0), in.tensor(1), type, [&](const Bounded& x, const Bounded& count) {
    const Bounded shifted = exact_if_certain(x, count, shift);
    // Some hardware gives 0, and some masks the count.
    return count.high >= bits_of(type) ? Bounded::anything(shifted.value) : shifted;
  })};
}

const DefineOperators kBitwiseOperators({
    bitwise("And", 7, std::bit_and<>(), "And is true where both broadcast operands are."),
    bitwise("Or", 7, std::bit_or<>(), "Or is true where either broadcast operand is."),
    bitwise("Xor", 7, std::bit_xor<>(), "Xor is true where the broadcast operands differ."),
    bitwise("BitwiseAnd", 18, std::bit_and<>(),
            "BitwiseAnd sets each bit that both broadcast operands have."),
    bitwise("BitwiseOr", 18, std::bit_or<>(), "BitwiseOr sets each bit that either broadcast operand has."),
    bitwise("BitwiseXor", 18, std::bit_xor<>(),
            "BitwiseXor sets each bit in which the broadcast operands differ."),
    {.name = "Not",
     .versions = {1},
     .evaluate = complement,
     .shape_rule = kLikeTheInput,
     .value_rule = {"Not is true where the input is false."}},
    {.name = "BitwiseNot",
     .versions = {18},
     .evaluate = complement,
     .shape_rule = kLikeTheInput,
     .value_rule = {"BitwiseNot flips every bit."}},
    {.name = "BitShift",
     .versions = {11},
     .evaluate = bit_shift,
     .shape_rule = kLikeTheBroadcastOperands,
     .value_rule = {"BitShift moves the bits of X by Y places, fills with zeros, and drops the bits that "
                    "leave the type."}},
});

}  // namespace
}  // namespace opcert
