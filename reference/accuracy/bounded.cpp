#include "reference/accuracy/bounded.h"

#include <algorithm>

namespace opcert {

Bounded Bounded::exactly(Real value) {
  if (std::isnan(value)) return {.value = value, .low = kInfinity, .high = -kInfinity, .may_be_nan = true};
  return {.value = value, .low = value, .high = value};
}

Bounded Bounded::around(Real value, Real error) {
  if (!std::isfinite(value)) return exactly(value);
  return {.value = value, .low = value - error, .high = value + error};
}

Real Bounded::radius() const {
  if (is_point()) return 0;
  if (may_be_nan || !std::isfinite(value)) return kInfinity;
  return std::max({value - low, high - value, may_flush_to_zero ? std::fabs(value) : 0});
}

bool Bounded::accepts(Real result, const FloatFormat& format) const {
  if (std::isnan(result)) return may_be_nan;
  if (result == kInfinity) return has_numbers() && high > format.largest();
  if (result == -kInfinity) return has_numbers() && low < -format.largest();
  return includes(result) || (result == 0 && may_flush_to_zero);
}

Bounded Bounded::stored_in(const FloatFormat& format) const {
  Bounded stored = {.value = format.round(value), .low = low, .high = high, .may_be_nan = may_be_nan};
  if (!has_numbers()) return stored;
  stored.low = low < -format.largest() ? -kInfinity : format.round(low, Rounding::up);
  stored.high = high > format.largest() ? kInfinity : format.round(high, Rounding::down);
  if (may_flush_to_zero) stored.include(exactly(0));
  return stored;
}

Bounded Bounded::negated() const {
  Bounded result = *this;
  result.value = -value;
  result.low = -high;
  result.high = -low;
  return result;
}

void Bounded::include(const Bounded& other) {
  low = std::min(low, other.low);
  high = std::max(high, other.high);
  may_be_nan |= other.may_be_nan;
  may_flush_to_zero |= other.may_flush_to_zero;
}

}  // namespace opcert
