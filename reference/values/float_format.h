#pragma once

#include <cstdint>
#include <limits>

namespace opcert {

// The reference's number: wider than double, and exact for every 64-bit integer.
using Real = long double;
static_assert(std::numeric_limits<Real>::digits >= 64);

inline constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
inline constexpr Real kNaN = std::numeric_limits<Real>::quiet_NaN();

Real power_of_two(int exponent);
bool is_power_of_two(Real value);

// The largest power of two that divides a finite value; infinity for zero.
Real quantum(Real value);

enum class Rounding { nearest_even, toward_zero, down, up };

// A binary floating-point format of at most 64 bits.
class FloatFormat {
 public:
  enum class Specials {
    ieee,
    nan_is_all_ones,       // float8e4m3fn
    nan_is_negative_zero,  // the fnuz types
    none,                  // float4e2m1
    exponent_only,         // float8e8m0: no sign, no zero, and all ones is NaN
  };

  FloatFormat(int exponent_bits, int fraction_bits, int bias, Specials specials);

  int fraction_bits() const { return fraction_bits_; }
  Real epsilon() const { return epsilon_; }
  Real smallest_normal() const { return smallest_normal_; }
  Real smallest_subnormal() const { return smallest_normal_ * epsilon_; }
  Real largest() const { return largest_; }

  // The spacing at a finite value, continued beyond the largest one.
  Real ulp(Real value) const;
  // Overflows as IEEE 754 does, whether or not the format can store an infinity.
  Real round(Real value, Rounding rounding = Rounding::nearest_even) const;
  bool holds(Real value) const { return round(value) == value; }

  Real decode(uint64_t bits) const;
  // Rounds to nearest. A format without infinities saturates.
  uint64_t encode(Real value) const;

 private:
  uint64_t sign_bit() const { return uint64_t{1} << (exponent_bits_ + fraction_bits_); }
  uint64_t infinity_bits() const { return sign_bit() - (uint64_t{1} << fraction_bits_); }
  uint64_t largest_bits() const;
  uint64_t nan_bits() const;

  int exponent_bits_;
  int fraction_bits_;
  int bias_;
  Specials specials_;
  Real epsilon_;
  Real smallest_normal_;
  Real largest_ = 0;
};

}  // namespace opcert
