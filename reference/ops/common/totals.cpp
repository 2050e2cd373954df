#include "reference/ops/common/totals.h"

#include "reference/accuracy/error_terms.h"
#include "reference/accuracy/number.h"

namespace opcert {

Bounded NumberSystem::multiply(const Bounded& a, const Bounded& b) const {
  if (floats) return Number(*floats, a) * Number(*floats, b);
  if (!a.is_finite() || !b.is_finite()) return Bounded::anything(0);
  const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {.value = a.value * b.value, .low = low, .high = high};
}

Bounded magnitudes_of(const Bounded& x) {
  if (!x.has_numbers()) return x;
  return {.value = std::fabs(x.value),
          .low = std::max<Real>({x.low, -x.high, 0}),
          .high = x.magnitude(),
          .may_be_nan = x.may_be_nan};
}

Total::Total(const NumberSystem& system) : system_(&system) {
  if (system.floats) floats_.emplace(*system.floats);
}

void Total::add(const Bounded& term) {
  if (floats_) {
    floats_->add(term);
    return;
  }
  integer_.value += term.value;
  integer_.low += term.low;
  integer_.high += term.high;
  negatives_ += std::min<Real>(term.low, 0);
  positives_ += std::max<Real>(term.high, 0);
}

void Total::add_product(const Bounded& a, const Bounded& b) {
  if (floats_) {
    floats_->add_product(a, b);
  } else {
    add(system_->multiply(a, b));
  }
}

Bounded Total::result() const {
  if (floats_) return floats_->total();
  // A Real holds every partial sum that passes this test.
  const bool fits = negatives_ >= lowest_of(system_->type) && positives_ <= highest_of(system_->type);
  return fits ? integer_ : Bounded::anything(integer_.value);
}

void Product::multiply(const Bounded& factor) {
  value_ *= factor.value;
  if (!factor.is_finite()) {
    (!factor.has_numbers() ? has_nan_ : factor.is_point() ? has_infinity_ : in_doubt_) = true;
    return;
  }
  const Bounded size = magnitudes_of(factor);
  least_ *= size.low;
  most_ *= size.high;
  if (size.high == 0) return;
  smallest_partial_ *= std::min<Real>(size.low, 1);
  largest_partial_ *= std::max<Real>(size.high, 1);
  digits_ *= factor.is_point() ? size.high / quantum(size.high) : kInfinity;
  sign_in_doubt_ |= size.low == 0;
  if (size.low != 1 || size.high != 1) ++roundings_;
}

Bounded Product::unrounded() const {
  const Bounded size{.value = std::fabs(value_), .low = sign_in_doubt_ ? -most_ : least_, .high = most_};
  return value_ < 0 ? size.negated() : size;
}

Bounded Product::rounded(const Arithmetic& arithmetic) const {
  const FloatFormat& format = arithmetic.format();
  const FloatFormat& accumulator = arithmetic.accumulator();
  const bool exact = digits_ * std::max(format.epsilon(), accumulator.epsilon()) <= 2;
  const Real growth = exact ? 0 : error_growth(roundings_, accumulator.epsilon());
  const bool may_underflow =
      smallest_partial_ < (1 + growth) * std::max(format.smallest_normal(), accumulator.smallest_normal());
  if (has_infinity_) return may_underflow ? Bounded::anything(value_) : Bounded::exactly(value_);
  if (largest_partial_ * (1 + growth) > std::min(format.largest(), accumulator.largest()))
    return Bounded::anything(value_);
  if (most_ == 0 || (exact && !may_underflow)) return Bounded::exactly(value_);

  Real error = growth * most_;
  // The larger factors multiply what an underflow has lost.
  if (may_underflow) error += roundings_ * underflow_loss(arithmetic) * largest_partial_ * (1 + growth);
  error += format.ulp(most_ + error) * (arithmetic.truncates() ? 1 : 0.5L);
  return arithmetic.finish(widened_by(unrounded(), error));
}

Bounded Product::result() const {
  if (has_nan_) return Bounded::exactly(kNaN);
  if (in_doubt_) return Bounded::anything(value_);
  if (system_->floats) return rounded(*system_->floats);
  return largest_partial_ <= highest_of(system_->type) ? unrounded() : Bounded::anything(value_);
}

}  // namespace opcert
