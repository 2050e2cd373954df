// Elementary functions on vectors of float or double. Unlike Highway's, they hold for every argument:
// infinities, NaN, and those whose results overflow or are subnormal.
// Highway includes this once for each instruction set, so the guard toggles.
#if defined(NPU_VECTOR_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NPU_VECTOR_MATH_INL_H
#undef NPU_VECTOR_MATH_INL_H
#else
#define NPU_VECTOR_MATH_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

namespace math_detail {

// The constant term comes first.
template <size_t kFirst = 0, class D, class T, size_t kCount>
HWY_INLINE hn::Vec<D> polynomial(D d, hn::Vec<D> x, const std::array<T, kCount>& terms) {
  if constexpr (kFirst + 1 == kCount) {
    return hn::Set(d, terms[kFirst]);
  } else {
    return hn::MulAdd(polynomial<kFirst + 1>(d, x, terms), x, hn::Set(d, terms[kFirst]));
  }
}

template <class T>
struct ExpConstants {
  static constexpr bool kIsFloat = sizeof(T) == 4;
  static constexpr int kBias = kIsFloat ? 127 : 1023;
  // Adding this rounds a number to a whole n, and leaves n + 2 * kBias in the low bits.
  static constexpr T kRounder = (kIsFloat ? 0x1.8p23 : 0x1.8p52) + 2 * kBias;
  // The first part is so short that its product with n is exact.
  static constexpr T kLn2High = kIsFloat ? 0x1.62e4p-1 : 0x1.62e42feep-1;
  static constexpr T kLn2Low = kIsFloat ? 0x1.7f7d1cp-20 : 0x1.a39ef35793c76p-33;
  // Beyond these, exp rounds to 0 and to infinity.
  static constexpr T kLowest = kIsFloat ? -104 : -746;
  static constexpr T kHighest = kIsFloat ? 89 : 710;
  // 1/2!, 1/3! and so on: the series of (exp(r) - 1 - r) / r^2.
  static constexpr auto kSeries = [] {
    std::array<T, kIsFloat ? 6 : 12> terms{};
    double factorial = 1;
    for (size_t i = 0; i < terms.size(); ++i) terms[i] = 1 / (factorial *= i + 2);
    return terms;
  }();
};

// Splits exp(x) into 2^n * (1 + fraction), and returns the fraction. `rounded` becomes n + kRounder.
template <class D, class V = hn::Vec<D>>
HWY_INLINE V split_exp(D d, V x, V& rounded) {
  using T = hn::TFromD<D>;
  using Constants = ExpConstants<T>;
  rounded = hn::MulAdd(x, hn::Set(d, std::numbers::log2e_v<T>), hn::Set(d, Constants::kRounder));
  const V n = hn::Sub(rounded, hn::Set(d, Constants::kRounder));
  const V coarse = hn::NegMulAdd(n, hn::Set(d, Constants::kLn2High), x);
  const V r = hn::NegMulAdd(n, hn::Set(d, Constants::kLn2Low), coarse);
  return hn::MulAdd(hn::Mul(r, r), polynomial(d, r, Constants::kSeries), r);
}

// Multiplies by 2^n in two steps, since 2^n itself may be out of range.
template <class D, class V = hn::Vec<D>>
HWY_INLINE V times_power_of_two(D d, V value, V rounded) {
  constexpr int kMantissaBits = hwy::MantissaBits<hn::TFromD<D>>();
  const auto exponents = hn::BitCast(hn::RebindToUnsigned<D>(), rounded);
  const auto half = hn::ShiftRight<1>(exponents);
  const V first = hn::BitCast(d, hn::ShiftLeft<kMantissaBits>(half));
  const V second = hn::BitCast(d, hn::ShiftLeft<kMantissaBits>(hn::Sub(exponents, half)));
  return hn::Mul(hn::Mul(value, first), second);
}

// Keeps NaN, which Highway's Min may not.
template <class D>
HWY_INLINE hn::Vec<D> at_most(D d, hn::Vec<D> x, hn::TFromD<D> limit) {
  return hn::IfThenElse(hn::Gt(x, hn::Set(d, limit)), hn::Set(d, limit), x);
}

}  // namespace math_detail

// Exactly 1 at 0, and within 1.5 ULPs.
template <class D>
HWY_INLINE hn::Vec<D> vector_exp(D d, hn::Vec<D> x) {
  using namespace math_detail;
  using Constants = ExpConstants<hn::TFromD<D>>;
  // Masked scores are common, and some processors are slow to underflow.
  const auto vanishes = hn::Lt(x, hn::Set(d, Constants::kLowest));
  hn::Vec<D> rounded;
  const auto fraction =
      split_exp(d, hn::IfThenZeroElse(vanishes, at_most(d, x, Constants::kHighest)), rounded);
  return hn::IfThenZeroElse(vanishes, times_power_of_two(d, hn::Add(hn::Set(d, 1), fraction), rounded));
}

// exp(-x) - 1 for an x that is not negative, without cancelling near 0.
template <class D>
HWY_INLINE hn::Vec<D> vector_expm1_of_minus(D d, hn::Vec<D> x) {
  using namespace math_detail;
  // From here on the result rounds to -1, even in double.
  constexpr int kSaturated = 40;
  const auto one = hn::Set(d, 1);
  hn::Vec<D> rounded;
  const auto fraction = split_exp(d, hn::Neg(at_most(d, x, kSaturated)), rounded);
  const auto power = times_power_of_two(d, one, rounded);
  return hn::MulAdd(power, fraction, hn::Sub(power, one));
}

// Within 3 ULPs.
template <class D>
HWY_INLINE hn::Vec<D> vector_tanh(D d, hn::Vec<D> x) {
  const auto t = vector_expm1_of_minus(d, hn::Abs(hn::Add(x, x)));
  return hn::CopySign(hn::Div(t, hn::Add(t, hn::Set(d, 2))), x);
}

// Within 3 ULPs, also far below zero.
template <class D>
HWY_INLINE hn::Vec<D> vector_sigmoid(D d, hn::Vec<D> x) {
  const auto one = hn::Set(d, 1);
  const auto e = vector_exp(d, hn::Neg(hn::Abs(x)));
  return hn::Div(hn::IfThenElse(hn::Lt(x, hn::Zero(d)), e, one), hn::Add(one, e));
}

// For float alone. Within 8 ULPs.
template <class D, HWY_IF_F32_D(D)>
HWY_INLINE hn::Vec<D> vector_erf(D d, hn::Vec<D> x) {
  using namespace math_detail;
  // From here on erf rounds to 1. Below it, erf(x) / x is a ratio of polynomials in x^2, fitted for the least
  // largest relative error.
  constexpr float kSaturated = 3.92F;
  constexpr std::array kNumerator{1.12837911F,    0.190406933F,    0.0527487807F,
                                  0.00376563519F, 0.000284882844F, 2.05007996e-06F};
  constexpr std::array kDenominator{1.0F,          0.502076507F,   0.1141093F,
                                    0.0149692539F, 0.00116253935F, 3.80916463e-05F};
  const auto size = hn::Abs(x);
  const auto square = hn::Mul(x, x);
  const auto ratio = hn::Div(polynomial(d, square, kNumerator), polynomial(d, square, kDenominator));
  const auto inside = at_most(d, hn::Mul(size, ratio), 1);
  return hn::CopySignToAbs(hn::IfThenElse(hn::Ge(size, hn::Set(d, kSaturated)), hn::Set(d, 1), inside), x);
}

}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
