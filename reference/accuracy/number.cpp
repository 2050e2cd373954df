#include "reference/accuracy/number.h"

#include <algorithm>

#include "reference/accuracy/functions.h"

namespace opcert {
namespace {

bool is_held(const Arithmetic& arithmetic, Real value) {
  const FloatFormat& format = arithmetic.format();
  return value == 0 ||
         (std::isfinite(value) && std::fabs(value) >= format.smallest_normal() && format.holds(value));
}

bool is_finite_point(const Number& a) { return a.range().is_point() && std::isfinite(a.range().low); }
bool is_zero(const Number& a) { return a.range().is_point() && a.range().low == 0; }

Number exactly(const Number& like, Real value) { return {like.arithmetic(), Bounded::exactly(value)}; }

// Rounding never crosses zero, though an interval of whole ULPs may.
Bounded with_sign_kept(Bounded result, bool may_be_negative, bool may_be_positive) {
  if (!result.has_numbers() || result.is_open()) return result;
  if (!may_be_negative) result.low = std::max<Real>(result.low, 0);
  if (!may_be_positive) result.high = std::min<Real>(result.high, 0);
  return result;
}

Bounded with_sign_of_product(const Bounded& result, const Bounded& a, const Bounded& b) {
  // Dividing by a zero gives an infinity of either sign.
  if (!result.is_finite()) return result;
  return with_sign_kept(result, (a.low < 0 && b.high > 0) || (a.high > 0 && b.low < 0),
                        (a.low < 0 && b.low < 0) || (a.high > 0 && b.high > 0));
}

Number applied(Elementary function, const Number& a) {
  return {a.arithmetic(), apply(a.arithmetic(), function, a)};
}

}  // namespace

Number::Number(const Arithmetic& arithmetic, const Bounded& range)
    : arithmetic_(&arithmetic), range_(arithmetic.finish(range)) {
  if (!range_.has_numbers()) return;
  if (range_.may_flush_to_zero || range.may_flush_to_zero) range_.include(Bounded::exactly(0));
  range_.may_flush_to_zero = false;
  if (range_.high > arithmetic.format().largest()) range_.high = kInfinity;
  if (range_.low < -arithmetic.format().largest()) range_.low = -kInfinity;
}

Number::Number(const Arithmetic& arithmetic, Real constant)
    : Number(arithmetic,
             with_sign_kept(arithmetic.convert(Bounded::exactly(constant)), constant < 0, constant > 0)) {}

std::vector<Number> numbers_of(const Expected& tensor, const Arithmetic& arithmetic) {
  std::vector<Number> numbers;
  numbers.reserve(tensor.size());
  if (tensor.type() == arithmetic.type()) {
    for (int64_t i = 0; i < tensor.size(); ++i) numbers.emplace_back(arithmetic, tensor.number(i));
    return numbers;
  }
  const Arithmetic own = is_float(tensor.type()) ? arithmetic.in(tensor.type()) : arithmetic;
  for (int64_t i = 0; i < tensor.size(); ++i) numbers.push_back(Number(own, tensor.number(i)).as(arithmetic));
  return numbers;
}

Number operator-(const Number& a) { return {a.arithmetic(), a.range().negated()}; }

Number operator+(const Number& a, const Number& b) {
  if (is_finite_point(a) && is_finite_point(b)) {
    const Real x = a.range().low;
    const Real y = b.range().low;
    const Real sum = x + y;
    if (sum - x == y && sum - y == x && is_held(a.arithmetic(), sum)) return exactly(a, sum);
  }
  return {a.arithmetic(), with_sign_kept(a.arithmetic().add(a, b),
                                         a.range().low + b.range().low < 0 || a.range().low == -kInfinity ||
                                             b.range().low == -kInfinity,
                                         a.range().high + b.range().high > 0 || a.range().high == kInfinity ||
                                             b.range().high == kInfinity)};
}

Number operator*(const Number& a, const Number& b) {
  if ((is_zero(a) && b.range().is_finite()) || (is_zero(b) && a.range().is_finite())) return exactly(a, 0);
  if (is_finite_point(a) && is_finite_point(b)) {
    const Real product = a.range().low * b.range().low;
    if (is_held(a.arithmetic(), product) &&
        quantum(product) == quantum(a.range().low) * quantum(b.range().low))
      return exactly(a, product);
  }
  return {a.arithmetic(), with_sign_of_product(a.arithmetic().multiply(a, b), a, b)};
}

Number operator/(const Number& a, const Number& b) {
  if (is_finite_point(a) && is_finite_point(b) && b.range().low != 0 && is_power_of_two(b.range().low)) {
    const Real quotient = a.range().low / b.range().low;
    if (is_held(a.arithmetic(), quotient) && is_held(a.arithmetic(), 1 / b.range().low))
      return exactly(a, quotient);
  }
  return {a.arithmetic(), with_sign_of_product(a.arithmetic().divide(a, b), a, b)};
}

Number abs(const Number& a) {
  Bounded range = a.range();
  range.value = std::fabs(range.value);
  if (range.has_numbers()) {
    const Real largest = range.magnitude();
    range.low = range.includes(0) ? 0 : std::min(std::fabs(range.low), std::fabs(range.high));
    range.high = largest;
  }
  return {a.arithmetic(), range};
}

Number square(const Number& a) {
  const Number size = abs(a);
  return size * size;
}

Number max(const Number& a, const Number& b) {
  const Bounded& x = a.range();
  const Bounded& y = b.range();
  const Real value = std::isnan(x.value) || std::isnan(y.value) ? kNaN : std::max(x.value, y.value);
  if (x.may_be_nan || y.may_be_nan) return {a.arithmetic(), Bounded::anything(value)};
  return {a.arithmetic(),
          Bounded{.value = value, .low = std::max(x.low, y.low), .high = std::max(x.high, y.high)}};
}

Number min(const Number& a, const Number& b) { return -max(-a, -b); }

Number sqrt(const Number& a) { return applied(Elementary::sqrt, a); }
Number exp(const Number& a) { return applied(Elementary::exp, a); }
Number log(const Number& a) { return applied(Elementary::log, a); }
Number sin(const Number& a) { return applied(Elementary::sin, a); }
Number cos(const Number& a) { return applied(Elementary::cos, a); }
Number tanh(const Number& a) { return applied(Elementary::tanh, a); }
Number sigmoid(const Number& a) { return applied(Elementary::sigmoid, a); }
Number erf(const Number& a) { return applied(Elementary::erf, a); }
Number softplus(const Number& a) { return applied(Elementary::softplus, a); }

Number pow(const Number& base, const Number& exponent) {
  return {base.arithmetic(), power(base.arithmetic(), base, exponent)};
}

Number either(const Number& a, const Number& b) {
  Bounded range = a.range();
  range.include(b);
  return {a.arithmetic(), range};
}

}  // namespace opcert
