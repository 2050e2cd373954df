#include "reference/ops/common/elementwise.h"

namespace opcert {
namespace {

constexpr Rule kTruncates{"Integer Div is exact and rounds toward zero, after broadcasting both operands."};
constexpr Rule kIntegerFmod{
    "With fmod=1, which the text keeps for floats, an integer remainder has the sign of the dividend.",
    Standing::convention};

// Whether an integer division is undefined. No port should then be given the case.
bool may_trap(const Node& node, ElementType type, const Bounded& x, const Bounded& y) {
  const auto lowest = static_cast<Real>(lowest_of(type));
  const bool undefined = y.includes(0) || (lowest < 0 && x.includes(lowest) && y.includes(-1));
  if (undefined) node.mark_unfair("a zero divisor, or the lowest integer over -1, is undefined and may trap");
  return undefined;
}

Real truncated_quotient(Real dividend, Real divisor) {
  const Integer truncated = static_cast<Integer>(dividend) / static_cast<Integer>(divisor);
  return static_cast<Real>(truncated);
}

Expected divide_integers(const Node& node, const Expected& a, const Expected& b) {
  Expected result = map_pairs(a, b, a.type(), [&](const Bounded& x, const Bounded& y) {
    return may_trap(node, a.type(), x, y) ? Bounded::anything(0) : range_at_corners(x, y, truncated_quotient);
  });
  for (int64_t i = 0; i < result.size(); ++i) result.set_rule(i, kTruncates);
  return result;
}

Outputs div(const Node& node, const Inputs& in) {
  const Expected& a = in.tensor(0);
  const Expected b = second_operand(node, in);
  if (!is_float(a.type())) return {divide_integers(node, a, b)};
  const Arithmetic arithmetic = node.arithmetic(a.type());
  return {map_floats(node, a, b, a.type(),
                     [&](const Bounded& x, const Bounded& y) { return arithmetic.divide(x, y); })};
}

// Version 10 calls a zero dividend platform dependent, where it may mean the divisor.
bool is_platform_dependent(const Node& node, const Bounded& x, const Bounded& y) {
  return node.version() < 13 && (x.includes(0) || y.includes(0));
}

Expected integer_remainders(const Node& node, const Expected& a, const Expected& b, bool fmod) {
  const auto remainder = [&](Integer x, Integer y) {
    const Integer truncated = x % y;
    return !fmod && truncated != 0 && (truncated < 0) != (y < 0) ? truncated + y : truncated;
  };
  Expected result = map_pairs(a, b, a.type(), [&](const Bounded& x, const Bounded& y) {
    if (may_trap(node, a.type(), x, y)) return Bounded::anything(0);
    const Bounded range = exact_if_certain(x, y, remainder);
    return is_platform_dependent(node, x, y) ? Bounded::anything(range.value) : range;
  });
  if (fmod && node.version() >= 13) {
    node.allow_refusal("the text allows fmod=1 for floating types only");
    for (int64_t i = 0; i < result.size(); ++i) result.set_rule(i, kIntegerFmod);
  }
  return result;
}

Expected float_remainders(const Node& node, const Expected& a, const Expected& b) {
  const Arithmetic arithmetic = node.arithmetic(a.type());
  Expected result = map_floats(node, a, b, a.type(), [&](const Bounded& x, const Bounded& y) {
    const Real remainder = std::fmod(x.value, y.value);
    const bool certain = !x.has_numbers() || !y.has_numbers() || (x.is_point() && y.is_point());
    if (!certain || is_platform_dependent(node, x, y)) return Bounded::anything(remainder);
    return arithmetic.finish(Bounded::exactly(remainder));
  });
  if (node.version() < 13) return result;
  // The text gives a zero remainder the sign of the dividend too, unless that is -0.
  for_each_index(result.shape(), [&](const Index& index, int64_t offset) {
    const Real dividend = a.nominal().real(broadcast_offset(index, a.shape()));
    if (dividend != 0 && result.nominal().real(offset) == 0 && result.bound(offset)->is_point() &&
        result.alternatives(offset).empty())
      result.set_exactly(offset, std::copysign(Real{0}, dividend));
  });
  return result;
}

Outputs mod(const Node& node, const Inputs& in) {
  const Expected& a = in.tensor(0);
  const bool fmod = node.flag("fmod");
  if (!is_float(a.type())) return {integer_remainders(node, a, in.tensor(1), fmod)};
  require(fmod, "attribute 'fmod' must be 1 for {}", a.type());
  return {float_remainders(node, a, in.tensor(1))};
}

const DefineOperator kDiv({
    .name = "Div",
    .versions = {6, 7, 13, 14},
    .evaluate = div,
    .shape_rule = {"Div gives its operands' type, in the shape to which both broadcast."},
    .value_rule = {"Div gives the quotient of the broadcast operands, to the accuracy of the port's grade."},
});

const DefineOperator kMod({
    .name = "Mod",
    .versions = {10, 13},
    .evaluate = mod,
    .shape_rule = kLikeTheBroadcastOperands,
    .value_rule =
        {"Mod gives the exact remainder, with the sign of the divisor, or of the dividend if fmod is 1."},
});

}  // namespace
}  // namespace opcert
