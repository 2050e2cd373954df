#include "reference/accuracy/functions.h"

#include <algorithm>
#include <numbers>

namespace opcert {
namespace {

constexpr Real kPi = std::numbers::pi_v<Real>;

Real true_value(Elementary function, Real x) {
  switch (function) {
    case Elementary::sqrt:
      return std::sqrt(x);
    case Elementary::exp:
      return std::exp(x);
    case Elementary::log:
      return std::log(x);
    case Elementary::sin:
      return std::sin(x);
    case Elementary::cos:
      return std::cos(x);
    case Elementary::tanh:
      return std::tanh(x);
    case Elementary::sigmoid:
      return 1 / (1 + std::exp(-x));
    case Elementary::erf:
      return std::erf(x);
    case Elementary::reciprocal:
      return 1 / x;
    default:
      return std::max<Real>(x, 0) + std::log1p(std::exp(-std::fabs(x)));
  }
}

// Counts 0 times infinity as 0.
Real weighted(Real size, Real weight) { return size == 0 ? 0 : size * weight; }

// In epsilons, for an argument `x` and a result of size `r`.
Real portable_error(const Arithmetic& arithmetic, Elementary function, Real x, Real r) {
  const bool half = arithmetic.is_half();
  const Real epsilon = arithmetic.format().epsilon();
  switch (function) {
    case Elementary::sqrt:
      return 4 * r;
    case Elementary::reciprocal:
      return 2 * r;
    case Elementary::exp:
      return weighted(r, (half ? 1 : 3) + 2 * std::fabs(x));
    case Elementary::log:
      return std::max<Real>(5 * r, half ? 8 : 4);
    case Elementary::sin:
    case Elementary::cos:
      return std::min(8 + 2 * std::fabs(x), 2 / epsilon);
    case Elementary::tanh:
      return half ? 2 + 8 * r : 96;
    case Elementary::sigmoid:
      return half ? 1 + 4 * r : 48;
    case Elementary::erf:
      return half ? std::max<Real>(5 * r, 4) : std::max<Real>(16 * r, 8);
    default:
      return (half ? 4 : 8) * (1 + r) + (x > 20 ? 0x1p-28L / epsilon : 0);
  }
}

// Zero where TOSA's bound is never the wider one.
Real tosa_error(const Arithmetic& arithmetic, Elementary function, Real size, Real r) {
  const Real epsilon = arithmetic.format().epsilon();
  switch (function) {
    case Elementary::sin:
      return 2 * size * std::sqrt(epsilon);
    case Elementary::cos:
      return (1 + size) * std::sqrt(epsilon);
    case Elementary::tanh:
      return epsilon * weighted(r, 4 * ((arithmetic.is_half() ? 1 : 3) + 2 * size));
    case Elementary::sigmoid:
      return 2 * epsilon * weighted(r, 1 + size);
    default:
      return 0;
  }
}

Real wgsl_error(const Arithmetic& arithmetic, Elementary function, Real size) {
  const bool half = arithmetic.is_half();
  if (function == Elementary::sin || function == Elementary::cos)
    return size > kPi ? 2 : half ? 0x1p-7L : 0x1p-11L;
  // The quotient of two differences of exponentials.
  if (function == Elementary::tanh)
    return arithmetic.format().epsilon() * (2 * ((half ? 1 : 3) + 2 * size) + 5);
  return 0;
}

std::optional<Real> precise_error(const Arithmetic& arithmetic, Elementary function, Real r) {
  const Real one_rounding = arithmetic.truncates() ? 1 : 0.5L;
  switch (function) {
    case Elementary::sqrt:
      return arithmetic.opencl_error(r, one_rounding, 3, 1.5L);
    case Elementary::reciprocal:
      return arithmetic.opencl_error(r, one_rounding, 2.5L, 1);
    case Elementary::exp:
    case Elementary::log:
      return arithmetic.opencl_error(r, 3, 3, 2);
    case Elementary::sin:
    case Elementary::cos:
      return arithmetic.opencl_error(r, 4, 4, 2);
    case Elementary::tanh:
      return arithmetic.opencl_error(r, 5, 5, 2);
    case Elementary::erf:
      return arithmetic.opencl_error(r, 16, 16, 4);
    default:
      return std::nullopt;
  }
}

Real error_of(const Arithmetic& arithmetic, Elementary function, Real x, Real result) {
  const Real r = std::fabs(result);
  if (arithmetic.grade() == Grade::precise) {
    if (const auto error = precise_error(arithmetic, function, r)) return *error;
  }
  Real error = arithmetic.format().epsilon() * portable_error(arithmetic, function, x, r);
  if (std::isfinite(x)) {
    if (arithmetic.grade() == Grade::tosa)
      error = std::max(error, tosa_error(arithmetic, function, std::fabs(x), r));
    if (arithmetic.grade() == Grade::wgsl)
      error = std::max(error, wgsl_error(arithmetic, function, std::fabs(x)));
  }
  return error + arithmetic.format().ulp(r);
}

Bounded at_point(const Arithmetic& arithmetic, Elementary function, Real x) {
  const Real result = true_value(function, x);
  const FloatFormat& format = arithmetic.format();
  if (function == Elementary::exp && std::isinf(result) && std::isfinite(x))
    return beyond_every_format(arithmetic, result);
  if (!std::isfinite(result)) return Bounded::exactly(result);
  // WGSL says nothing once the exponentials behind its tanh overflow.
  if (function == Elementary::tanh && arithmetic.grade() == Grade::wgsl &&
      std::exp(std::fabs(x)) > format.largest())
    return Bounded::anything(result);
  Bounded range = Bounded::around(result, error_of(arithmetic, function, x, result));
  if (function == Elementary::exp || function == Elementary::sqrt) range.low = std::max<Real>(range.low, 0);
  // The bound of exp passes 100% for large arguments. It stands for an error in the argument, which can only
  // scale the result.
  if (function == Elementary::exp) range.low = std::max(range.low, result / 16 - format.ulp(result / 16));
  return range;
}

// The peaks of sin or cos that lie inside the interval.
void include_peaks(const Arithmetic& arithmetic, Elementary function, const Bounded& x, Bounded& range) {
  const Real phase = function == Elementary::sin ? kPi / 2 : 0;
  const Real first = std::ceil((x.low - phase) / kPi);
  const bool anywhere = x.high - x.low >= 2 * kPi || x.magnitude() > 0x1p40L;
  for (const Real turn : {first, first + 1}) {
    if (!anywhere && phase + turn * kPi > x.high) break;
    const Real error = error_of(arithmetic, function, x.magnitude(), 1);
    range.include(Bounded::around((anywhere ? turn == first : std::fmod(turn, 2) == 0) ? 1 : -1, error));
    if (anywhere) range.include(Bounded::around(-1, error));
  }
}

Bounded power_at(const Arithmetic& arithmetic, Real base, Real exponent) {
  // C gives +0 for -infinity to an even negative power, but glibc's powl gives infinity for -2^63.
  const bool is_even = std::fmod(exponent, Real{2}) == 0;
  const Real result = std::pow(is_even ? std::fabs(base) : base, exponent);
  const bool by_logarithm = arithmetic.grade() == Grade::tosa || arithmetic.grade() == Grade::wgsl;
  if (by_logarithm && base < 0) return Bounded::anything(result);
  // C fixes the results of the other operands, and the formula below would lose them to 0 times infinity.
  const bool ordinary = base != 0 && std::isfinite(base) && std::isfinite(exponent);
  if (ordinary && std::isinf(result)) return beyond_every_format(arithmetic, result);
  if (!std::isfinite(result)) return Bounded::exactly(result);
  const Real r = std::fabs(result);
  if (arithmetic.grade() == Grade::precise)
    return Bounded::around(result, arithmetic.opencl_error(r, 16, 16, 4));
  const FloatFormat& format = arithmetic.format();
  if (!ordinary) return Bounded::around(result, format.ulp(r));
  const Real logarithm = std::fabs(std::log(std::fabs(base)));
  const Real drift =
      std::fabs(exponent) * (portable_error(arithmetic, Elementary::log, base, logarithm) + 3 * logarithm);
  const Real t = (drift + (arithmetic.is_half() ? 4 : 16)) * format.epsilon();
  // The error is one of the logarithm, so it cannot change the sign.
  const Real low = std::max<Real>(r * std::exp(-t) - format.ulp(r), 0);
  const Real high = r + weighted(r, std::expm1(t)) + format.ulp(r);
  const Bounded size{.value = r, .low = low, .high = high};
  return std::signbit(result) ? size.negated() : size;
}

}  // namespace

Bounded beyond_every_format(const Arithmetic& arithmetic, Real infinity) {
  Bounded range = Bounded::exactly(infinity);
  if (arithmetic.truncates())
    range.include(Bounded::exactly(std::copysign(arithmetic.format().largest(), infinity)));
  return range;
}

Bounded apply(const Arithmetic& arithmetic, Elementary function, const Bounded& x) {
  Bounded range =
      range_between_turns(x, {0}, [&](Real point) { return at_point(arithmetic, function, point); });
  if (x.low < x.high) {
    if (function == Elementary::sin || function == Elementary::cos)
      include_peaks(arithmetic, function, x, range);
    if (function == Elementary::reciprocal && x.includes(0)) return Bounded::anything(range.value);
  }
  return arithmetic.finish(range);
}

Bounded power(const Arithmetic& arithmetic, const Bounded& base, const Bounded& exponent) {
  Bounded range = power_at(arithmetic, base.value, exponent.value);
  const auto is_single = [](const Bounded& x) { return x.is_point() || !x.has_numbers(); };
  if (is_single(base) && is_single(exponent)) return arithmetic.finish(range);
  // Below zero, the sign and even the existence of the result change from one exponent to the next.
  if (base.may_be_nan || exponent.may_be_nan ||
      (base.low < 0 && (!exponent.is_point() || (base.high >= 0 && exponent.low < 0))))
    return Bounded::anything(range.value);
  for (const Real w : {exponent.low, exponent.high}) {
    for (const Real x : {base.low, base.high, Real{0}}) {
      if (base.includes(x)) range.include(power_at(arithmetic, x, w));
    }
  }
  return arithmetic.finish(range);
}

}  // namespace opcert
