#include "reference/ops/common/interval_order.h"
#include "reference/ops/vision/definition.h"

// Operators that compare elements, or combine their bits.
namespace opcert::vision {
namespace {

using enum ElementType;

Bounded truth_of_at_most(const Bounded& a, const Bounded& b) {
  return truth_value(a.value <= b.value, a.has_numbers() && b.has_numbers() && a.low <= b.high,
                     a.may_be_nan || b.may_be_nan || a.high > b.low);
}

Bounded truth_of_unequal(const Bounded& a, const Bounded& b) {
  const Bounded equal = truth_of_equal(a, b);
  return truth_value(equal.value == 0, equal.includes(0), equal.includes(1));
}

void set_if_true(Expected& result, int64_t i, const Bounded& truth, const Bounded& if_true) {
  const Bounded zero = Bounded::exactly(0);
  result.set(i, truth.value != 0 ? if_true : zero);
  if (!truth.is_point()) result.also_accept(i, truth.value != 0 ? zero : if_true);
}

Expected compare_elements(const Node& node, const Inputs& in) {
  const std::string& operation = node.one_of("operation", {"eq", "ne", "lt", "le", "gt", "ge"});
  const bool swapped = operation[0] == 'g';
  const auto relation = operation == "eq"     ? truth_of_equal
                        : operation == "ne"   ? truth_of_unequal
                        : operation[1] == 't' ? truth_of_less
                                              : truth_of_at_most;
  const Expected& a = in.tensor(swapped ? 1 : 0);
  const Expected& b = in.tensor(swapped ? 0 : 1);
  const PortOrder order(node, a.type());
  Expected result(a.type(), a.shape());
  for (int64_t i = 0; i < result.size(); ++i)
    set_if_true(result, i, relation(order.as_compared(a.number(i)), order.as_compared(b.number(i))),
                Bounded::exactly(255));
  return result;
}

Expected threshold_binary(const Node& node, const Inputs& in) {
  const Expected& x = in.tensor(0);
  const PortOrder order(node, x.type());
  const auto as_used = [&](Real value) {
    return x.type() == uint8 ? Bounded::exactly(value)
                             : order.as_compared(between_neighbours(float_format(x.type()), value));
  };
  const Bounded threshold = as_used(node.attr<float>("thresh"));
  const Real given = node.attr<float>("maxVal");
  Bounded above = as_used(x.type() == uint8 ? std::floor(given) : given);
  if (x.type() == uint8 && (above.value < 0 || above.value > 255)) above = Bounded::anything(above.value);
  Expected result(x.type(), x.shape());
  for (int64_t i = 0; i < result.size(); ++i)
    set_if_true(result, i, truth_of_less(threshold, order.as_compared(x.number(i))), above);
  return result;
}

// Nothing says how a limit becomes a value of the type.
Bounded clip_limit(ElementType type, Real limit) {
  if (type != uint8) return between_neighbours(float_format(type), limit);
  limit = std::clamp<Real>(limit, 0, 255);
  return {.value = std::floor(limit), .low = std::floor(limit), .high = std::ceil(limit)};
}

Expected clip_elements(const Node& node, const Inputs& in) {
  const float lowest = node.attr<float>("min");
  const float highest = node.attr<float>("max");
  require(lowest <= highest, "'min' must not be above 'max', but they are {} and {}", lowest, highest);
  const Expected& x = in.tensor(0);
  const PortOrder order(node, x.type());
  const Bounded lower = clip_limit(x.type(), lowest);
  const Bounded upper = clip_limit(x.type(), highest);
  return map_each(x, x.type(),
                  [&](const Bounded& element) { return order.smaller(order.larger(element, lower), upper); });
}

Definition extreme(std::string_view name, Bounded (PortOrder::*choice)(const Bounded&, const Bounded&) const,
                   std::string_view rule) {
  const auto compute = [choice](const Node& node, const Inputs& in) {
    const PortOrder order(node, in.tensor(0).type());
    return map_pairs(in.tensor(0), in.tensor(1), in.tensor(0).type(),
                     [&](const Bounded& a, const Bounded& b) { return (order.*choice)(a, b); });
  };
  return {.name = name, .signature = two_inputs(), .evaluate = elementwise(compute), .value_rule = {rule}};
}

Definition bitwise(std::string_view name, const std::function<Integer(Integer, Integer)>& operation,
                   std::string_view rule) {
  const auto compute = [operation](const Node&, const Inputs& in) {
    return map_pairs(in.tensor(0), in.tensor(1), uint8,
                     [&](const Bounded& a, const Bounded& b) { return exact_if_certain(a, b, operation); });
  };
  return {
      .name = name, .signature = two_inputs({uint8}), .evaluate = elementwise(compute), .value_rule = {rule}};
}

const Define kComparisons({
    {.name = "Compare",
     .signature = two_inputs(),
     .attributes = {required("operation", AttributeType::string)},
     .evaluate = elementwise(compare_elements),
     .value_rule = {"Compare gives 255 where the relation holds and 0 elsewhere, in floats too."}},
    {.name = "ThresholdBinary",
     .attributes = {required("thresh"), required("maxVal")},
     .evaluate = elementwise(threshold_binary),
     .value_rule = {"ThresholdBinary gives maxVal, floored for bytes, where src > thresh, and 0 elsewhere."}},
    {.name = "Clip",
     .attributes = {required("min"), required("max")},
     .evaluate = elementwise(clip_elements),
     .value_rule = {"Clip limits each element to the range from min to max."}},
    extreme("Min", &PortOrder::smaller, "Min gives exactly the smaller operand."),
    extreme("Max", &PortOrder::larger, "Max gives exactly the larger operand."),
    bitwise("BitwiseAnd", std::bit_and<>(), "BitwiseAnd sets each bit that both operands have."),
    bitwise("BitwiseOr", std::bit_or<>(), "BitwiseOr sets each bit that either operand has."),
    bitwise("BitwiseXor", std::bit_xor<>(), "BitwiseXor sets each bit in which the operands differ."),
});

}  // namespace
}  // namespace opcert::vision
