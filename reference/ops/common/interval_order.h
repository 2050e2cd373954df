#pragma once

#include "reference/engine/operator.h"

// Comparing and choosing among numbers that may be in doubt. A truth value is 0, 1 or open.
namespace opcert {

inline Bounded truth_value(bool nominal, bool may_be_true, bool may_be_false) {
  return may_be_true && may_be_false ? Bounded::anything(nominal) : Bounded::exactly(may_be_true);
}

inline Bounded truth_of_less(const Bounded& a, const Bounded& b) {
  return truth_value(a.value < b.value, a.low < b.high, a.may_be_nan || b.may_be_nan || a.high >= b.low);
}

inline Bounded truth_of_equal(const Bounded& a, const Bounded& b) {
  return truth_value(a.value == b.value, std::max(a.low, b.low) <= std::min(a.high, b.high),
                     !a.is_point() || !b.is_point() || a.low != b.low);
}

inline Bounded selected_by(const Bounded& truth, const Bounded& if_true, const Bounded& if_false) {
  Bounded range = truth.value != 0 ? if_true : if_false;
  if (!truth.is_point()) range.include(truth.value != 0 ? if_false : if_true);
  return range;
}

// An attribute that a port may use as it is, or round to the type in either direction.
inline Bounded between_neighbours(const FloatFormat& format, Real value) {
  if (!std::isfinite(value)) return Bounded::exactly(value);
  return {
      .value = value, .low = format.round(value, Rounding::down), .high = format.round(value, Rounding::up)};
}

// The order of a real type as a port sees it, which may take every subnormal number for zero.
class PortOrder {
 public:
  PortOrder(const Node& node, ElementType type)
      : flushed_below_(
            is_float(type) && node.arithmetic(type).may_flush() ? float_format(type).smallest_normal() : 0) {}

  Bounded as_compared(Bounded x) const {
    if (x.low < flushed_below_ && x.high > -flushed_below_) x.include(Bounded::exactly(0));
    return x;
  }

  // ONNX never says what a NaN does in an ordering.
  Bounded larger(const Bounded& a, const Bounded& b) const {
    const Real value = std::isnan(a.value) || std::isnan(b.value) ? kNaN : std::max(a.value, b.value);
    if (a.may_be_nan || b.may_be_nan) return Bounded::anything(value);
    // Two numbers that both count as zero are a tie, of which a port may pass on either.
    const bool tie = a.magnitude() < flushed_below_ && b.magnitude() < flushed_below_;
    return as_compared({.value = value,
                        .low = tie ? std::min(a.low, b.low) : std::max(a.low, b.low),
                        .high = std::max(a.high, b.high)});
  }

  Bounded smaller(const Bounded& a, const Bounded& b) const {
    return larger(a.negated(), b.negated()).negated();
  }

 private:
  Real flushed_below_;
};

}  // namespace opcert
