#include "reference/ops/common/elementwise.h"
#include "reference/ops/common/interval_order.h"

namespace opcert {
namespace {

constexpr Rule kBoolPerPair{"A comparison gives bools, in the shape to which both operands broadcast."};
constexpr Rule kBoolPerElement{"The output is bool, in the shape of the input."};

Outputs compare(const Node& node, const Inputs& in, const BinaryFormula& relation) {
  const PortOrder order(node, in.tensor(0).type());
  return {
      map_pairs(in.tensor(0), in.tensor(1), ElementType::boolean, [&](const Bounded& a, const Bounded& b) {
        return relation(order.as_compared(a), order.as_compared(b));
      })};
}

Outputs equal(const Node& node, const Inputs& in) {
  const Expected& a = in.tensor(0);
  const Expected& b = in.tensor(1);
  if (a.type() != ElementType::string) return compare(node, in, truth_of_equal);
  return {broadcast(a, b, ElementType::boolean, [&](Expected& result, int64_t offset, int64_t i, int64_t j) {
    result.set_integer(offset, a.nominal().raw(i) == b.nominal().raw(j) ? 1 : 0);
    if (!a.is_exact(i) || !b.is_exact(j)) result.leave_open(offset);
  })};
}

Outputs less(const Node& node, const Inputs& in) { return compare(node, in, truth_of_less); }

Outputs greater(const Node& node, const Inputs& in) {
  return compare(node, in, [](const Bounded& a, const Bounded& b) { return truth_of_less(b, a); });
}

Outputs is_nan(const Node&, const Inputs& in) {
  return {map_each(in.tensor(0), ElementType::boolean, [](const Bounded& x) {
    return truth_value(std::isnan(x.value), x.may_be_nan, x.has_numbers());
  })};
}

Outputs is_inf(const Node& node, const Inputs& in) {
  const bool negative = node.attr<int64_t>("detect_negative") != 0;
  const bool positive = node.attr<int64_t>("detect_positive") != 0;
  const auto detected = [&](Real x) { return (negative && x == -kInfinity) || (positive && x == kInfinity); };
  return {map_each(in.tensor(0), ElementType::boolean, [&](const Bounded& x) {
    return truth_value(detected(x.value), x.has_numbers() && (detected(x.low) || detected(x.high)),
                       !x.is_point() || !detected(x.low));
  })};
}

Outputs where(const Node&, const Inputs& in) {
  const Expected& condition = in.tensor(0);
  const Expected& x = in.tensor(1);
  const Expected& y = in.tensor(2);
  Expected result(x.type(), broadcast_shape(condition.shape(), broadcast_shape(x.shape(), y.shape())));
  for_each_index(result.shape(), [&](const Index& index, int64_t offset) {
    const Bounded truth = condition.number(broadcast_offset(index, condition.shape()));
    const Expected& chosen = truth.value != 0 ? x : y;
    const Expected& other = truth.value != 0 ? y : x;
    result.copy(offset, chosen, broadcast_offset(index, chosen.shape()));
    if (!truth.is_point()) result.also_accept(offset, other, broadcast_offset(index, other.shape()));
  });
  return {result};
}

const DefineOperators kPredicates({
    {.name = "Equal",
     .versions = {7, 11, 13, 19},
     .evaluate = equal,
     .shape_rule = kBoolPerPair,
     .value_rule = {"Equal compares exactly; +0 equals -0, and NaN equals nothing."}},
    {.name = "Less",
     .versions = {7, 9, 13},
     .evaluate = less,
     .shape_rule = kBoolPerPair,
     .value_rule = {"Less is true exactly where A < B, so not for equal operands or a NaN."}},
    {.name = "Greater",
     .versions = {7, 9, 13},
     .evaluate = greater,
     .shape_rule = kBoolPerPair,
     .value_rule = {"Greater is true exactly where A > B, so not for equal operands or a NaN."}},
    {.name = "IsNaN",
     .versions = {9, 13, 20},
     .evaluate = is_nan,
     .shape_rule = kBoolPerElement,
     .value_rule = {"IsNaN is true for every NaN of the type, and for nothing else."}},
    {.name = "IsInf",
     .versions = {10, 20},
     .evaluate = is_inf,
     .shape_rule = kBoolPerElement,
     .value_rule = {"IsInf is true for an infinity whose sign is to be detected, and for nothing else."}},
    {.name = "Where",
     .versions = {9, 16},
     .evaluate = where,
     .shape_rule = {"Where gives the type of X and Y, in the shape to which all three inputs broadcast."},
     .value_rule = {"Where copies X where the condition is true and Y elsewhere, bit for bit."}},
});

}  // namespace
}  // namespace opcert
