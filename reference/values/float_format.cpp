#include "reference/values/float_format.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace opcert {
namespace {

// ilogb, which is slow, of a finite value other than zero.
int exponent_of(Real value) {
  const auto narrow = static_cast<double>(value);
  const auto bits = std::bit_cast<uint64_t>(narrow);
  // Rounding to double may have reached the next power of two.
  if (!std::isnormal(narrow) || (bits << 12 == 0 && narrow != value)) return std::ilogb(value);
  return static_cast<int>(bits >> 52 & 0x7FF) - 1023;
}

}  // namespace

Real power_of_two(int exponent) {
  // ldexp is slow, and nearly every exponent is that of a normal double.
  if (exponent < -1022 || exponent > 1023) return std::ldexp(Real{1}, exponent);
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
}

bool is_power_of_two(Real value) { return std::isfinite(value) && quantum(value) == std::fabs(value); }

Real quantum(Real value) {
  if (value == 0) return kInfinity;
  if (const auto narrow = static_cast<double>(value); narrow == value && std::isnormal(narrow)) {
    const auto bits = std::bit_cast<uint64_t>(narrow);
    return power_of_two(static_cast<int>(bits >> 52 & 0x7FF) - 1075 +
                        std::countr_zero(bits | uint64_t{1} << 52));
  }
  const int lowest = std::ilogb(value) - 63;
  const auto digits = static_cast<uint64_t>(std::fabs(value) * power_of_two(-lowest));
  return power_of_two(lowest + std::countr_zero(digits));
}

FloatFormat::FloatFormat(int exponent_bits, int fraction_bits, int bias, Specials specials)
    : exponent_bits_(exponent_bits),
      fraction_bits_(fraction_bits),
      bias_(bias),
      specials_(specials),
      epsilon_(power_of_two(-fraction_bits)),
      smallest_normal_(power_of_two(specials == Specials::exponent_only ? -bias : 1 - bias)) {
  largest_ = decode(largest_bits());
}

uint64_t FloatFormat::largest_bits() const {
  if (specials_ == Specials::ieee) return infinity_bits() - 1;
  const bool all_ones_is_nan = specials_ == Specials::nan_is_all_ones || specials_ == Specials::exponent_only;
  return sign_bit() - (all_ones_is_nan ? 2 : 1);
}

uint64_t FloatFormat::nan_bits() const {
  if (specials_ == Specials::ieee) return infinity_bits() | uint64_t{1} << (fraction_bits_ - 1);
  return specials_ == Specials::nan_is_negative_zero ? sign_bit() : sign_bit() - 1;
}

Real FloatFormat::ulp(Real value) const {
  if (!std::isfinite(value)) return kInfinity;
  if (std::fabs(value) < smallest_normal_) return smallest_subnormal();
  return power_of_two(exponent_of(value) - fraction_bits_);
}

Real FloatFormat::round(Real value, Rounding rounding) const {
  if (!std::isfinite(value)) return value;
  if (rounding == Rounding::toward_zero) rounding = value < 0 ? Rounding::up : Rounding::down;
  const Real spacing = ulp(value);
  const Real steps = value / spacing;
  const Real rounded = spacing * (rounding == Rounding::down ? std::floor(steps)
                                  : rounding == Rounding::up ? std::ceil(steps)
                                                             : std::rint(steps));
  if (std::fabs(rounded) <= largest_) return rounded;
  const bool inwards = rounding == (value < 0 ? Rounding::up : Rounding::down);
  return std::copysign(inwards ? largest_ : kInfinity, value);
}

Real FloatFormat::decode(uint64_t bits) const {
  const uint64_t magnitude = bits & (sign_bit() - 1);
  const Real sign = (bits & sign_bit()) != 0 ? -1 : 1;
  if (specials_ == Specials::nan_is_negative_zero && bits == sign_bit()) return kNaN;
  if (magnitude > largest_bits()) {
    return specials_ == Specials::ieee && magnitude == infinity_bits() ? sign * kInfinity : kNaN;
  }
  const int exponent = static_cast<int>(magnitude >> fraction_bits_);
  const auto fraction = static_cast<Real>(static_cast<int64_t>(bits & ((uint64_t{1} << fraction_bits_) - 1)));
  if (exponent == 0 && specials_ != Specials::exponent_only) return sign * fraction * smallest_subnormal();
  return sign * (1 + fraction * epsilon_) * power_of_two(exponent - bias_);
}

uint64_t FloatFormat::encode(Real value) const {
  if (std::isnan(value)) return nan_bits();
  const Real magnitude = round(std::fabs(value));
  const bool negative = std::signbit(value) && specials_ != Specials::exponent_only &&
                        (magnitude != 0 || specials_ != Specials::nan_is_negative_zero);
  const uint64_t sign = negative ? sign_bit() : 0;
  if (std::isinf(magnitude)) return sign | (specials_ == Specials::ieee ? infinity_bits() : largest_bits());
  if (magnitude < smallest_normal_) return sign | static_cast<uint64_t>(magnitude / smallest_subnormal());
  const int exponent = exponent_of(magnitude);
  const auto fraction = static_cast<uint64_t>((magnitude / power_of_two(exponent) - 1) / epsilon_);
  return sign | static_cast<uint64_t>(exponent + bias_) << fraction_bits_ | fraction;
}

}  // namespace opcert
