#pragma once

#include <algorithm>
#include <cmath>

#include "reference/values/float_format.h"

namespace opcert {

// A true result, and the values that a right port may give for it.
struct Bounded {
  Real value = 0;
  // Empty (low > high) when only NaN will do.
  Real low = 0;
  Real high = 0;
  // For a sum, the size of its terms: a result near zero has its error measured in their ULPs.
  double term_size = 0;
  bool may_be_nan = false;
  bool may_flush_to_zero = false;

  static Bounded exactly(Real value);
  static Bounded around(Real value, Real error);
  // Nothing is required; `value` is only what the reference itself would give.
  static Bounded anything(Real value) {
    return {.value = value, .low = -kInfinity, .high = kInfinity, .may_be_nan = true};
  }

  bool is_open() const { return may_be_nan && low == -kInfinity && high == kInfinity; }
  bool is_point() const { return low == high && !may_be_nan && !may_flush_to_zero; }
  bool has_numbers() const { return low <= high; }
  bool includes(Real number) const { return low <= number && number <= high; }
  bool is_finite() const { return !may_be_nan && std::isfinite(low) && std::isfinite(high); }
  // The largest size of an acceptable number.
  Real magnitude() const { return std::max(-low, high); }
  // The furthest that an acceptable number lies from `value`.
  Real radius() const;

  // An interval that passes the largest finite value of `format` accepts infinity too.
  bool accepts(Real result, const FloatFormat& format) const;

  // What the next step reads once this is stored in `format`: a plain interval of representable values.
  Bounded stored_in(const FloatFormat& format) const;

  Bounded negated() const;

  // Widens this to cover `other` as well.
  void include(const Bounded& other);
};

}  // namespace opcert
