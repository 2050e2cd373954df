#pragma once

#include <cstdint>

#include "reference/values/float_format.h"

namespace opcert {

// A position in a source image, worked out exactly, that knows how far a port's own result may stray:
// not at all if every step is exact in the port's coordinate format, and otherwise by 8 epsilons of the
// largest intermediate result.
class Coordinate {
 public:
  Coordinate(Real value, const FloatFormat& format);

  Real value() const { return value_; }
  Real doubt() const;

  friend Coordinate operator+(const Coordinate& a, const Coordinate& b);
  friend Coordinate operator-(const Coordinate& a, const Coordinate& b);
  friend Coordinate operator*(const Coordinate& a, const Coordinate& b);
  // Exact only for a divisor that is a power of two, since a port may multiply by the reciprocal.
  friend Coordinate operator/(const Coordinate& a, const Coordinate& b);

  friend Coordinate operator+(const Coordinate& a, Real b) { return a + a.constant(b); }
  friend Coordinate operator-(const Coordinate& a, Real b) { return a - a.constant(b); }
  friend Coordinate operator*(const Coordinate& a, Real b) { return a * a.constant(b); }
  friend Coordinate operator/(const Coordinate& a, Real b) { return a / a.constant(b); }

  // This times numerator / denominator, in whichever order a port does that.
  Coordinate scaled(Real numerator, Real denominator) const;

  // The same position, for a formula that may also pass through a value of this size.
  Coordinate reaching(Real magnitude) const;

  // The same position, computed from inputs that are themselves uncertain by this much.
  Coordinate blurred(Real error) const;

 private:
  Coordinate constant(Real value) const { return {value, *format_}; }
  bool is_exact_zero() const { return exact_ && value_ == 0; }
  bool representable(Real value) const;
  Coordinate result_with(const Coordinate& other, Real value) const;

  Real value_;
  Real magnitude_ = 0;
  Real inherited_error_ = 0;
  const FloatFormat* format_;
  bool exact_;
};

}  // namespace opcert
