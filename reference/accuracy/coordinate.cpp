#include "reference/accuracy/coordinate.h"

#include <algorithm>
#include <cmath>

namespace opcert {

Coordinate::Coordinate(Real value, const FloatFormat& format)
    : value_(value), format_(&format), exact_(representable(value)) {}

bool Coordinate::representable(Real value) const {
  return value == 0 || (std::fabs(value) >= format_->smallest_normal() && format_->holds(value));
}

Real Coordinate::doubt() const {
  if (exact_) return inherited_error_;
  const Real magnitude = std::max(magnitude_, std::fabs(value_));
  if (magnitude > format_->largest()) return kInfinity;
  return inherited_error_ + std::max(8 * format_->epsilon() * magnitude, format_->smallest_normal());
}

Coordinate Coordinate::result_with(const Coordinate& other, Real value) const {
  Coordinate result = *this;
  result.value_ = value;
  result.exact_ = exact_ && other.exact_ && representable(value);
  result.magnitude_ = std::max({magnitude_, other.magnitude_, std::fabs(value)});
  result.inherited_error_ = std::max(inherited_error_, other.inherited_error_);
  return result;
}

Coordinate operator+(const Coordinate& a, const Coordinate& b) {
  Coordinate sum = a.result_with(b, a.value_ + b.value_);
  // A term that vanishes even here would make the sum look exact.
  sum.exact_ &= sum.value_ - a.value_ == b.value_ && sum.value_ - b.value_ == a.value_;
  return sum.reaching(a.value_).reaching(b.value_);
}

Coordinate operator-(const Coordinate& a, const Coordinate& b) {
  Coordinate negated = b;
  negated.value_ = -b.value_;
  return a + negated;
}

Coordinate operator*(const Coordinate& a, const Coordinate& b) {
  if (a.is_exact_zero() || b.is_exact_zero()) return a.constant(0);
  return a.result_with(b, a.value_ * b.value_);
}

Coordinate operator/(const Coordinate& a, const Coordinate& b) {
  if (a.is_exact_zero()) return a;
  Coordinate quotient = a.result_with(b, a.value_ / b.value_);
  quotient.exact_ &= is_power_of_two(b.value_);
  return quotient;
}

Coordinate Coordinate::scaled(Real numerator, Real denominator) const {
  if (is_exact_zero() || numerator == 0) return constant(0);
  Coordinate result = result_with(constant(numerator), value_ * numerator / denominator);
  result.exact_ &= is_power_of_two(numerator / denominator) && representable(denominator) &&
                   representable(value_ * numerator);
  return result;
}

Coordinate Coordinate::reaching(Real magnitude) const {
  Coordinate result = *this;
  result.magnitude_ = std::max(magnitude_, std::fabs(magnitude));
  return result;
}

Coordinate Coordinate::blurred(Real error) const {
  Coordinate result = *this;
  result.inherited_error_ += error;
  return result;
}

}  // namespace opcert
