#include "reference/accuracy/sum.h"

#include <algorithm>

#include "reference/accuracy/error_terms.h"

namespace opcert {
namespace {

// Scaling and a bias, after the terms.
constexpr int kLaterRoundings = 2;

bool narrows(const Arithmetic& arithmetic) {
  const FloatFormat& multiplier = arithmetic.multiplier_inputs();
  // float16 has more digits than bfloat16, but less range.
  return multiplier.epsilon() > arithmetic.format().epsilon() ||
         multiplier.smallest_normal() > arithmetic.format().smallest_normal();
}

// With zero, if a port may take it for zero.
Bounded as_read(Bounded operand, Real smallest_safe) {
  if (operand.has_numbers() &&
      (operand.may_flush_to_zero || (operand.low < smallest_safe && operand.high > -smallest_safe))) {
    operand.low = std::min<Real>(operand.low, 0);
    operand.high = std::max<Real>(operand.high, 0);
  }
  return operand;
}

bool is_read_as_given(const Bounded& operand, Real smallest_safe) {
  return operand.is_point() && std::isfinite(operand.low) &&
         (std::fabs(operand.low) >= smallest_safe || operand.low == 0);
}

}  // namespace

Sum::Sum(const Arithmetic& arithmetic)
    : arithmetic_(&arithmetic),
      smallest_safe_operand_(arithmetic.may_flush() ? arithmetic.format().smallest_normal() : 0) {}

void Sum::take(Real value, Real low, Real high) {
  value_ += value;
  if (low == 0 && high == 0) return;
  low_ += low;
  high_ += high;
  size_ += std::max(-low, high);
  may_be_negative_ |= low < 0;
  may_be_positive_ |= high > 0;
  if (quantum_ != 0) quantum_ = low == high ? std::min(quantum_, quantum(low)) : 0;
  // A sum that is too large to be exact stays so, and quanta are slow to find.
  if (size_ * arithmetic_->format().epsilon() > 2 * quantum_) quantum_ = 0;
  ++terms_;
}

void Sum::take_unbounded(const Bounded& term) {
  value_ += term.value;
  if (!term.has_numbers()) {
    unbounded_ = kNaN;
  } else if (term.is_point()) {
    unbounded_ += term.low;
  } else {
    in_doubt_ = true;
  }
}

void Sum::add(const Bounded& term) {
  if (!term.is_finite()) {
    take_unbounded(term);
    return;
  }
  const Bounded read = as_read(term, smallest_safe_operand_);
  take(term.value, read.low, read.high);
}

void Sum::add_bias(const Bounded& term) {
  has_bias_ = true;
  add(term);
}

void Sum::add_product(const Bounded& a, const Bounded& b) {
  has_products_ = true;
  // Nearly every term of a long sum is like this, and what follows would come to the same at thrice the cost.
  if (quantum_ == 0 && is_read_as_given(a, smallest_safe_operand_) &&
      is_read_as_given(b, smallest_safe_operand_) && !narrows(*arithmetic_))
    return take(a.value * b.value, a.low * b.low, a.low * b.low);
  Bounded x = as_read(a, smallest_safe_operand_);
  Bounded y = as_read(b, smallest_safe_operand_);
  if (narrows(*arithmetic_)) {
    const FloatFormat& multiplier = arithmetic_->multiplier_inputs();
    for (Bounded* operand : {&x, &y}) {
      if (!operand->is_finite() || operand->magnitude() == 0) continue;
      largest_operand_ = std::max(largest_operand_, operand->magnitude());
      if (operand->low >= multiplier.smallest_normal() || operand->high <= -multiplier.smallest_normal()) {
        if (!multiplier.holds(operand->low)) quantum_ = 0;
        continue;
      }
      operand->low -= lost_to_underflow(*arithmetic_, multiplier);
      operand->high += lost_to_underflow(*arithmetic_, multiplier);
    }
  }
  const Real product = a.value * b.value;
  if (!x.is_finite() || !y.is_finite()) {
    const auto has_one_sign = [](const Bounded& n) { return !n.may_be_nan && !n.includes(0); };
    const auto is_infinite = [](const Bounded& n) { return n.is_point() && std::isinf(n.low); };
    const bool certain = !x.has_numbers() || !y.has_numbers() || (x.is_point() && y.is_point()) ||
                         (has_one_sign(x) && has_one_sign(y) && (is_infinite(x) || is_infinite(y)));
    take_unbounded(certain ? Bounded::exactly(product) : Bounded::anything(product));
  } else if (x.low == x.high && y.low == y.high) {
    const Real exact = x.low * y.low;
    // Two doubles may have a product that is rounded even here.
    if (quantum_ != 0 && exact != 0 && quantum(exact) != quantum(x.low) * quantum(y.low)) quantum_ = 0;
    take(product, exact, exact);
  } else {
    const auto [low, high] = std::minmax({x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high});
    take(product, low, high);
  }
}

void Sum::assume_transform(Real size, int64_t terms) {
  terms_ = std::max(terms_, terms);
  transformed_ = true;
  may_be_negative_ = may_be_positive_ = true;
  in_doubt_ |= !std::isfinite(size);
  size_ = std::max(size_, size);
}

Bounded Sum::total() const { return times(1); }

// Every partial sum is then a whole multiple of one power of two that the narrowest format holds.
bool Sum::is_exact_by_construction(Real factor) const {
  if (transformed_ || quantum_ == 0 || !is_power_of_two(factor)) return false;
  const auto fits = [&](const FloatFormat& format) {
    const Real scale = std::fabs(factor);
    return size_ * format.epsilon() <= 2 * quantum_ && size_ * std::max<Real>(scale, 1) <= format.largest() &&
           quantum_ * std::min<Real>(scale, 1) >= format.smallest_normal();
  };
  return fits(arithmetic_->format()) && fits(arithmetic_->accumulator());
}

Bounded Sum::unbounded_result(Real factor) const {
  const Real value = value_ * factor;
  if (std::isnan(unbounded_) && !transformed_) return Bounded::exactly(kNaN);
  // The finite terms may reach the other infinity first.
  const Real reach = 2 * size_ * std::max<Real>(std::fabs(factor), 1);
  const bool may_overflow = reach > arithmetic_->accumulator().largest() ||
                            (has_bias_ && reach > arithmetic_->format().largest()) ||
                            largest_operand_ > arithmetic_->multiplier_inputs().largest();
  if (in_doubt_ || transformed_ || may_overflow) return Bounded::anything(value);
  return Bounded::exactly(unbounded_ * factor);
}

Bounded Sum::times(Real factor) const {
  if (in_doubt_ || unbounded_ != 0) return unbounded_result(factor);
  const Real value = value_ * factor;
  const FloatFormat& format = arithmetic_->format();
  const FloatFormat& accumulator = arithmetic_->accumulator();
  if (largest_operand_ > arithmetic_->multiplier_inputs().largest() || !std::isfinite(factor))
    return Bounded::anything(value);
  if (size_ == 0 || is_exact_by_construction(factor)) return Bounded::exactly(value);

  const auto roundings = static_cast<double>(terms_ + kLaterRoundings);
  Real growth = std::expm1(roundings * std::log1p(static_cast<double>(accumulator.epsilon())));
  if (has_products_ && narrows(*arithmetic_)) growth += 2 * arithmetic_->multiplier_inputs().epsilon();
  const Real scale = std::fabs(factor);
  if ((1 + growth) * size_ * std::max<Real>(scale, 1) > accumulator.largest())
    return Bounded::anything(value);
  Real error = growth * size_ * scale +
               roundings * lost_to_underflow(*arithmetic_, accumulator) * std::max<Real>(scale, 1);
  const bool rounds_twice = (has_bias_ || factor != 1) && format.epsilon() > accumulator.epsilon();
  if (rounds_twice) {
    if (size_ > format.largest() && has_bias_) return Bounded::anything(value);
    error += format.ulp(size_) * scale + lost_to_underflow(*arithmetic_, format) * scale;
  }
  const auto [low, high] = std::minmax({low_ * factor, high_ * factor});
  const Real last_rounding = format.ulp(std::max(-low, high) + error) * (arithmetic_->truncates() ? 1 : 0.5L);
  Bounded result{.value = value,
                 .low = low - error - last_rounding,
                 .high = high + error + last_rounding,
                 .term_size = static_cast<double>(size_ * scale)};
  if (!(factor > 0 ? may_be_negative_ : may_be_positive_)) result.low = std::max<Real>(result.low, 0);
  if (!(factor > 0 ? may_be_positive_ : may_be_negative_)) result.high = std::min<Real>(result.high, 0);
  return arithmetic_->finish(result);
}

}  // namespace opcert
