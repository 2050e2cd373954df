#include "reference/accuracy/error_terms.h"

#include <algorithm>
#include <cmath>

namespace opcert {

Real error_growth(Real roundings, Real epsilon) {
  return std::expm1(static_cast<double>(roundings) * std::log1p(static_cast<double>(epsilon)));
}

Real lost_to_underflow(const Arithmetic& arithmetic, const FloatFormat& format) {
  return arithmetic.may_flush() ? format.smallest_normal() : format.smallest_subnormal();
}

Real underflow_loss(const Arithmetic& arithmetic) {
  return std::max(lost_to_underflow(arithmetic, arithmetic.format()),
                  lost_to_underflow(arithmetic, arithmetic.accumulator()));
}

Real coarsest_epsilon(const Arithmetic& arithmetic) {
  return std::max({arithmetic.format().epsilon(), arithmetic.accumulator().epsilon(),
                   arithmetic.multiplier_inputs().epsilon()});
}

Real overflow_threshold(const Arithmetic& arithmetic) {
  return std::min({arithmetic.format().largest(), arithmetic.accumulator().largest(),
                   arithmetic.multiplier_inputs().largest()});
}

Bounded widened_by(Bounded range, Real error) {
  if (std::isfinite(range.low)) range.low -= error;
  if (std::isfinite(range.high)) range.high += error;
  return range;
}

}  // namespace opcert
