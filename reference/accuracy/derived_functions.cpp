#include "reference/accuracy/derived_functions.h"

#include <numbers>

#include "reference/accuracy/functions.h"
#include "reference/accuracy/number.h"

namespace opcert {
namespace {

using Which = DerivedFunction;

Real true_value(DerivedFunction function, Real x) {
  switch (function) {
    case Which::tan:
      return std::tan(x);
    case Which::asin:
      return std::asin(x);
    case Which::acos:
      return std::acos(x);
    case Which::atan:
      return std::atan(x);
    case Which::sinh:
      return std::sinh(x);
    case Which::cosh:
      return std::cosh(x);
    case Which::asinh:
      return std::asinh(x);
    case Which::acosh:
      return std::acosh(x);
    default:
      return std::atanh(x);
  }
}

Bounded opencl_range(const Arithmetic& arithmetic, DerivedFunction function, Real result) {
  const Real ulps = function == Which::tan || function == Which::atan || function == Which::atanh ? 5 : 4;
  return Bounded::around(result,
                         arithmetic.opencl_error(result, ulps, ulps, function == Which::tan ? 2.5L : 2));
}

Bounded wgsl_angle(const Arithmetic& arithmetic, Real angle) {
  return Bounded::around(
      angle, (arithmetic.type() == ElementType::float32 ? 4096 : 5) * arithmetic.format().ulp(angle));
}

// The angle of a right triangle with one side x and a hypotenuse of 1.
Bounded wgsl_arcsine_or_arccosine(DerivedFunction function, const Number& x) {
  const Arithmetic& arithmetic = x.arithmetic();
  const Number other_side = sqrt(max(1 - square(x), Number(arithmetic, 0)));
  Bounded range = range_between_turns(other_side, {}, [&](Real side) {
    return wgsl_angle(arithmetic,
                      function == Which::asin ? std::atan2(x.value(), side) : std::atan2(side, x.value()));
  });
  if (arithmetic.type() != ElementType::float64) {
    const Real absolute_error = arithmetic.type() == ElementType::float32 ? 6.81e-5L : 3.91e-3L;
    range.include(Bounded::around(true_value(function, x.value()), absolute_error));
  }
  return range;
}

Bounded wgsl_formula(DerivedFunction function, const Number& x) {
  switch (function) {
    case Which::tan:
      return sin(x) / cos(x);
    case Which::asin:
    case Which::acos:
      return wgsl_arcsine_or_arccosine(function, x);
    case Which::atan:
      return wgsl_angle(x.arithmetic(), std::atan(x.value()));
    case Which::sinh:
      return (exp(x) - exp(-x)) * 0.5L;
    case Which::cosh:
      return (exp(x) + exp(-x)) * 0.5L;
    case Which::asinh:
      return log(x + sqrt(square(x) + 1));
    case Which::acosh:
      return log(x + sqrt(square(x) - 1));
    default:
      return log((1 + x) / (1 - x)) * 0.5L;
  }
}

// Only WGSL excuses a formula for overflowing on the way, or for losing every digit to x + sqrt(x * x + 1)
// below zero.
Bounded portable_formula(DerivedFunction function, const Number& x) {
  if ((function == Which::asinh || function == Which::sinh) && x.value() < 0)
    return portable_formula(function, -x).negated();
  const Bounded range = wgsl_formula(function, x);
  if (range.is_finite()) return range;
  if (function == Which::asinh || function == Which::acosh) return log(x) + std::numbers::ln2_v<Real>;
  if (function != Which::sinh && function != Which::cosh) return range;
  const Number root = exp(abs(x) * 0.5L);
  return root * (root * 0.5L);
}

Bounded at_point(const Arithmetic& arithmetic, DerivedFunction function, Real x) {
  const Real result = true_value(function, x);
  if ((function == Which::sinh || function == Which::cosh) && std::isinf(result) && std::isfinite(x))
    return beyond_every_format(arithmetic, result);
  if (!std::isfinite(result)) return Bounded::exactly(result);
  Bounded range = opencl_range(arithmetic, function, result);
  if (arithmetic.grade() == Grade::precise) return range;

  // No standard has figures for bfloat16, which gets the interval of float, rounded outwards.
  const bool in_float = arithmetic.type() == ElementType::bfloat16;
  const Arithmetic working = in_float ? arithmetic.in(ElementType::float32) : arithmetic;
  const Number argument(working, Bounded::exactly(x));
  const bool wgsl = arithmetic.grade() == Grade::wgsl;
  Bounded formula = wgsl ? wgsl_formula(function, argument) : portable_formula(function, argument);
  if (wgsl && !formula.is_finite()) return Bounded::anything(result);
  if (in_float) {
    formula.low = arithmetic.format().round(formula.low, Rounding::down);
    formula.high = arithmetic.format().round(formula.high, Rounding::up);
  }
  // Rounding outwards must not offer the largest number for a result that surely overflows.
  if (std::fabs(result) < 2 * arithmetic.format().largest()) range.include(formula);
  return range;
}

bool has_pole_of_tan(const Bounded& x) {
  return x.low < x.high && (x.high - x.low >= std::numbers::pi_v<Real> || std::tan(x.low) > std::tan(x.high));
}

}  // namespace

Bounded apply(const Arithmetic& arithmetic, DerivedFunction function, const Bounded& x) {
  if (function == Which::tan && has_pole_of_tan(x)) return Bounded::anything(std::tan(x.value));
  return arithmetic.finish(
      range_between_turns(x, {-1, 0, 1}, [&](Real point) { return at_point(arithmetic, function, point); }));
}

}  // namespace opcert
