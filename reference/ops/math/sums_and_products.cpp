#include "reference/accuracy/functions.h"
#include "reference/accuracy/sum.h"
#include "reference/ops/common/elementwise.h"

namespace opcert {
namespace {

constexpr Rule kWholePower{
    "An integer to a whole floating-point power is exact, even where floating point would round.",
    Standing::convention};

using FloatOperation = Bounded (Arithmetic::*)(const Bounded&, const Bounded&) const;

Operator binary(std::string_view name, FloatOperation on_floats,
                const std::function<Real(Real, Real)>& on_integers, std::string_view rule) {
  const auto evaluate = [=](const Node& node, const Inputs& in) -> Outputs {
    const Expected& a = in.tensor(0);
    const Expected b = second_operand(node, in);
    if (!is_float(a.type())) {
      return {map_pairs(a, b, a.type(), [&](const Bounded& x, const Bounded& y) {
        return range_at_corners(x, y, on_integers);
      })};
    }
    const Arithmetic arithmetic = node.arithmetic(a.type());
    return {map_floats(node, a, b, a.type(),
                       [&](const Bounded& x, const Bounded& y) { return (arithmetic.*on_floats)(x, y); })};
  };
  return {.name = name,
          .versions = {6, 7, 13, 14},
          .evaluate = evaluate,
          .shape_rule = kLikeTheBroadcastOperands,
          .value_rule = {rule}};
}

Bounded integer_power(const Node& node, const Bounded& base, const Bounded& exponent) {
  if (exponent.low < 0) node.mark_unfair("an integer to a negative power is undefined, and may trap");
  const Real w = exponent.value;
  if (!base.is_point() || !exponent.is_point() || w < 0 || w != std::floor(w))
    return Bounded::anything(std::trunc(std::pow(base.value, w)));
  // Only 0, 1 and -1 have a higher power that fits, and C's pow is exact for them.
  if (w > 64) return Bounded::exactly(std::pow(base.value, w));
  Real product = 1;
  for (int factors = static_cast<int>(w); factors > 0; --factors) product *= base.value;
  return Bounded::exactly(product);
}

Expected integer_powers(const Node& node, const Expected& bases, const Expected& exponents) {
  Expected result = map_pairs(bases, exponents, bases.type(),
                              [&](const Bounded& x, const Bounded& w) { return integer_power(node, x, w); });
  if (!is_float(exponents.type())) return result;
  // The text does not say in which of the two types the power is taken.
  const Real last_exact = 2 / float_format(exponents.type()).epsilon();
  for (int64_t i = 0; i < result.size(); ++i) {
    if (std::fabs(result.nominal().real(i)) > last_exact) result.set_rule(i, kWholePower);
  }
  return result;
}

// A port may first convert an exponent of another type to that of the base.
Bounded power_of_converted(const Arithmetic& arithmetic, const Bounded& base, const Bounded& exponent) {
  Bounded range = power(arithmetic, base, exponent);
  if (!exponent.is_point()) return range;
  const Rounding rounding = arithmetic.truncates() ? Rounding::toward_zero : Rounding::nearest_even;
  const Bounded converted = Bounded::exactly(arithmetic.format().round(exponent.value, rounding));
  if (converted.value != exponent.value) range.include(power(arithmetic, base, converted));
  for (const Bounded& zero : arithmetic.flushed(converted)) range.include(power(arithmetic, base, zero));
  return range;
}

Outputs raise_to_power(const Node& node, const Inputs& in) {
  const Expected& bases = in.tensor(0);
  const Expected exponents = second_operand(node, in);
  const ElementType type = bases.type();
  if (!is_float(type)) return {integer_powers(node, bases, exponents)};
  const Arithmetic arithmetic = node.arithmetic(type);
  return {map_floats(node, bases, exponents, type, [&](const Bounded& x, const Bounded& w) {
    return exponents.type() == type ? power(arithmetic, x, w) : power_of_converted(arithmetic, x, w);
  })};
}

Expected scaled_sum(const Node& node, const Inputs& in, Real factor) {
  Expected result(in.tensor(0).type(), variadic_result_shape(node, in));
  const Arithmetic arithmetic = node.arithmetic(result.type());
  for_each_index(result.shape(), [&](const Index& index, int64_t offset) {
    Sum sum(arithmetic);
    for (size_t i = 0; i < in.size(); ++i)
      sum.add(in.tensor(i).number(broadcast_offset(index, in.tensor(i).shape())));
    result.set(offset, sum.times(factor));
  });
  return result;
}

Outputs sum(const Node& node, const Inputs& in) { return {scaled_sum(node, in, 1)}; }
Outputs mean(const Node& node, const Inputs& in) { return {scaled_sum(node, in, Real{1} / in.size())}; }

const DefineOperators kSumsAndProducts({
    binary("Add", &Arithmetic::add, std::plus<>(),
           "Add gives the sum of the broadcast operands: exact for integers, and rounded once for floats."),
    binary("Sub", &Arithmetic::subtract, std::minus<>(),
           "Sub gives A - B after broadcasting: exact for integers, and rounded once for floats."),
    binary(
        "Mul", &Arithmetic::multiply, std::multiplies<>(),
        "Mul gives the product of the broadcast operands: exact for integers, and rounded once for floats."),
    {.name = "Pow",
     .versions = {1, 7, 12, 13, 15},
     .evaluate = raise_to_power,
     .shape_rule = kLikeTheBroadcastOperands,
     .value_rule = {"Pow gives X to the power Y: exact for integers, and for floats as C's pow, to the "
                    "accuracy of the port's grade."}},
    {.name = "Sum",
     .versions = {6, 8, 13},
     .evaluate = sum,
     .shape_rule = kLikeTheBroadcastOperands,
     .value_rule = {"Sum adds all the broadcast operands, in any order."}},
    {.name = "Mean",
     .versions = {6, 8, 13},
     .evaluate = mean,
     .shape_rule = kLikeTheBroadcastOperands,
     .value_rule = {"Mean adds all the broadcast operands, in any order, and divides by their number."}},
});

}  // namespace
}  // namespace opcert
