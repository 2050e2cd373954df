#include "reference/accuracy/arithmetic.h"

#include <algorithm>
#include <functional>

namespace opcert {
namespace {

// The range of an operation that is monotonic in each operand over the intervals given.
template <class Operation>
Bounded range_of(const Bounded& a, const Bounded& b, Operation operation) {
  Bounded range = Bounded::exactly(operation(a.value, b.value));
  if (a.is_point() && b.is_point()) return range;
  range.may_be_nan |= a.may_be_nan || b.may_be_nan;
  if (!a.has_numbers() || !b.has_numbers()) return range;
  for (const Real x : {a.low, a.high}) {
    for (const Real y : {b.low, b.high}) range.include(Bounded::exactly(operation(x, y)));
  }
  return range;
}

template <class Error>
Bounded widened(Bounded range, Error error) {
  if (std::isfinite(range.low)) range.low -= error(range.low);
  if (std::isfinite(range.high)) range.high += error(range.high);
  return range;
}

bool may_be_infinite(const Bounded& a) { return a.includes(kInfinity) || a.includes(-kInfinity); }

const FloatFormat& working_format(ElementType type, std::optional<Precision> for_type,
                                  std::optional<Precision> general) {
  if (for_type) return float_format(*for_type);
  const FloatFormat& own = float_format(type);
  const bool wider = general && float_format(*general).epsilon() < own.epsilon() &&
                     float_format(*general).smallest_normal() <= own.smallest_normal();
  return wider ? float_format(*general) : own;
}

}  // namespace

Arithmetic::Arithmetic(const Profile& profile, ElementType type)
    : profile_(&profile), type_(type), format_(&float_format(type)) {
  const auto found = profile.by_type.find(type);
  const Declaration own = found == profile.by_type.end() ? Declaration{} : found->second;
  const Declaration& general = profile.general;
  accumulator_ = &working_format(type, own.accumulator, general.accumulator);
  multiplier_inputs_ = &working_format(type, own.multiplier_inputs, general.multiplier_inputs);
  if (const auto declared = own.coordinates ? own.coordinates : general.coordinates) {
    coordinates_ = &float_format(*declared);
  }
  may_flush_ = bits_of(type) > 8 && own.flush_to_zero.value_or(general.flush_to_zero.value_or(true));
  truncates_ = (own.output_rounding ? own.output_rounding : general.output_rounding) == Rounding::toward_zero;
  transforms_convolutions_ =
      own.transform_convolution.value_or(general.transform_convolution.value_or(false));
  grade_ = own.grade.value_or(general.grade.value_or(Grade::portable));
}

const FloatFormat& Arithmetic::coordinates(ElementType undeclared) const {
  return coordinates_ != nullptr ? *coordinates_ : float_format(undeclared);
}

Real Arithmetic::rounding_error(Real result) const {
  return format_->ulp(result) * (grade_ == Grade::precise && !truncates_ ? 0.5L : 1);
}

Real Arithmetic::division_error(Real quotient) const {
  const Real ulp = format_->ulp(quotient);
  // TOSA has no division, and WGSL's 2.5 ULPs lie inside the portable bound for all normal results.
  const Real portable = 2 * format_->epsilon() * std::fabs(quotient) + ulp;
  if (grade_ == Grade::wgsl) return std::max(portable, 2.5L * ulp);
  if (grade_ != Grade::precise) return portable;
  if (type_ == ElementType::float64) return rounding_error(quotient);
  return opencl_error(quotient, 0.5L, 2.5L, 1);
}

Real Arithmetic::opencl_error(Real result, Real double_ulps, Real float_ulps, Real half_ulps) const {
  const Real ulp = format_->ulp(result);
  if (type_ == ElementType::float64) return double_ulps * ulp;
  if (type_ == ElementType::float32) return float_ulps * ulp;
  if (type_ == ElementType::float16) return half_ulps * ulp;
  const Real slack = float_ulps * float_format(ElementType::float32).ulp(result);
  const Real size = std::fabs(result);
  const Real above = std::ceil((size + slack) / ulp) * ulp;
  return std::max(above - size, size - std::floor((size - slack) / ulp) * ulp);
}

Bounded Arithmetic::finish(Bounded result) const {
  if (!result.has_numbers()) return result;
  const Real normal = format_->smallest_normal();
  result.may_flush_to_zero =
      may_flush_ && result.low < normal && result.high > -normal && (result.low != 0 || result.high != 0);
  if (truncates_) {
    if (std::isfinite(result.low)) result.low = std::min(result.low, format_->largest());
    if (std::isfinite(result.high)) result.high = std::max(result.high, -format_->largest());
  }
  return result;
}

Bounded Arithmetic::convert(const Bounded& a) const {
  if (a.is_point() && format_->holds(a.value)) return finish(a);
  return finish(widened(a, [&](Real x) { return rounding_error(x); }));
}

Bounded Arithmetic::add(const Bounded& a, const Bounded& b) const {
  return finish(widened(range_of(a, b, std::plus<>()), [&](Real x) { return rounding_error(x); }));
}

Bounded Arithmetic::multiply(const Bounded& a, const Bounded& b) const {
  Bounded product = range_of(a, b, std::multiplies<>());
  product.may_be_nan |= (a.includes(0) && may_be_infinite(b)) || (b.includes(0) && may_be_infinite(a));
  return finish(widened(product, [&](Real x) { return rounding_error(x); }));
}

Bounded Arithmetic::divide(const Bounded& a, const Bounded& b) const {
  if (a.has_numbers() && b.has_numbers()) {
    const bool spans_zero = b.includes(0) && b.low != b.high;
    // Multiplying by the reciprocal is a portable way to divide, and this one would be subnormal.
    const bool huge = grade_ != Grade::precise && std::max(-b.low, b.high) > 1 / format_->smallest_normal();
    if (spans_zero || huge) return Bounded::anything(a.value / b.value);
  }
  return finish(widened(range_of(a, b, std::divides<>()), [&](Real x) { return division_error(x); }));
}

std::vector<Bounded> Arithmetic::flushed(const Bounded& operand) const {
  const Real normal = format_->smallest_normal();
  const bool subnormal =
      operand.low < normal && operand.high > -normal && (operand.low != 0 || operand.high != 0);
  if (!may_flush_ || !subnormal) return {};
  // Some hardware keeps the sign and some does not.
  if (operand.low < 0) return {Bounded::exactly(-0.0L), Bounded::exactly(0)};
  return {Bounded::exactly(0)};
}

}  // namespace opcert
