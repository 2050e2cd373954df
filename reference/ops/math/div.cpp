#include "reference/ops/common/elementwise.h"

namespace opcert {
namespace {

constexpr Rule kTruncates{"Integer Div is exact and rounds toward zero, after broadcasting both operands."};

Expected divide_integers(const Node& node, const Expected& a, const Expected& b) {
  const auto lowest = static_cast<Real>(lowest_of(a.type()));
  return broadcast(a, b, a.type(), [&](Expected& result, int64_t offset, int64_t i, int64_t j) {
    const Bounded x = a.number(i);
    const Bounded y = b.number(j);
    result.set_rule(offset, kTruncates);
    if (y.includes(0) || (lowest < 0 && x.includes(lowest) && y.includes(-1))) {
      node.mark_unfair("a zero divisor, or the lowest integer over -1, is undefined and may trap");
      result.leave_open(offset);
      return;
    }
    const auto quotient = [](Real dividend, Real divisor) {
      const Integer truncated = static_cast<Integer>(dividend) / static_cast<Integer>(divisor);
      return Bounded::exactly(static_cast<Real>(truncated));
    };
    Bounded range = quotient(x.value, y.value);
    if (!x.is_point() || !y.is_point()) {
      for (const Real dividend : {x.low, x.high}) {
        for (const Real divisor : {y.low, y.high}) range.include(quotient(dividend, divisor));
      }
    }
    result.set(offset, range);
  });
}

Outputs div(const Node& node, const Inputs& in) {
  const Expected& a = in.tensor(0);
  const Expected& b = in.tensor(1);
  if (!is_float(a.type())) return {divide_integers(node, a, b)};
  const Arithmetic arithmetic = node.arithmetic(a.type());
  return {map_floats(node, a, b, a.type(),
                     [&](const Bounded& x, const Bounded& y) { return arithmetic.divide(x, y); })};
}

const DefineOperator kDiv({
    .name = "Div",
    .versions = {7, 13, 14},
    .evaluate = div,
    .shape_rule = {"Div gives its operands' type, in the shape to which both broadcast."},
    .value_rule = {"Div gives the quotient of the broadcast operands, to the accuracy of the port's grade."},
});

}  // namespace
}  // namespace opcert
