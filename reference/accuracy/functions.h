#pragma once

#include <initializer_list>

#include "reference/accuracy/arithmetic.h"

// Elementary functions, each with the error that the port's grade allows it.
namespace opcert {

enum class Elementary { sqrt, exp, log, sin, cos, tanh, sigmoid, erf, softplus, reciprocal };

Bounded apply(const Arithmetic& arithmetic, Elementary function, const Bounded& x);

// With the special cases of C's pow.
Bounded power(const Arithmetic& arithmetic, const Bounded& base, const Bounded& exponent);

// For a finite result that is too large even for Real, and so came out as `infinity`.
Bounded beyond_every_format(const Arithmetic& arithmetic, Real infinity);

// All that at(point) accepts over `x`, for a function that is monotonic between its `turns`.
template <class AtPoint>
Bounded range_between_turns(const Bounded& x, std::initializer_list<Real> turns, const AtPoint& at) {
  Bounded range = at(x.value);
  range.may_be_nan |= x.may_be_nan;
  if (!x.has_numbers() || (x.low == x.value && x.high == x.value)) return range;
  range.include(at(x.low));
  range.include(at(x.high));
  for (const Real turn : turns) {
    if (x.includes(turn)) range.include(at(turn));
  }
  return range;
}

}  // namespace opcert
