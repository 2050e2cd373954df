// The exponential that Softmax needs, at half the price of one for any argument.
// Highway includes this once for each instruction set, so the guard toggles.
#if defined(NPU_SOFTMAX_EXP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NPU_SOFTMAX_EXP_INL_H
#undef NPU_SOFTMAX_EXP_INL_H
#else
#define NPU_SOFTMAX_EXP_INL_H
#endif

#include <hwy/highway.h>

#include <array>
#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class T>
struct SoftmaxExp {
  static constexpr int kMantissaBits = hwy::MantissaBits<T>();
  // Results are this many binades too large, which dividing by their sum undoes. So none that matters is
  // subnormal, and one multiplication can apply the power of two.
  static constexpr int kExcess = kMantissaBits + 9;
  static constexpr T kOne = uint64_t{1} << kExcess;
  static constexpr int kBias = std::numeric_limits<T>::max_exponent - 1 + kExcess;
  // Adding this rounds a number to a whole n, and leaves n + kBias in the low bits.
  static constexpr T kRounder = (uint64_t{3} << (kMantissaBits - 1)) + kBias;
  // Here the power of two has no bit set, so masked scores give 0 without a slow underflow.
  static constexpr T kLowest = -kBias * std::numbers::ln2_v<T>;

  // exp(r) for |r| up to ln(2) / 2, from the constant term on. Those for float are fitted for the least
  // largest relative error, which is 1e-7.
  static constexpr auto kTerms = [] {
    if constexpr (sizeof(T) == 4) {
      return std::array{1.0F, 0.999999702F, 0.499991506F, 0.166676372F, 0.0418979749F, 0.00829030667F};
    } else {
      std::array<T, 14> terms{1};
      for (size_t i = 1; i < terms.size(); ++i) terms[i] = terms[i - 1] / i;
      return terms;
    }
  }();
};

// Keeps NaN. Only on x86 does Max promise to, and only in its second operand.
template <class V>
HWY_INLINE V at_least(V limit, V x) {
  return HWY_ARCH_X86 ? hn::Max(limit, x) : hn::IfThenElse(hn::Lt(x, limit), limit, x);
}

// kOne * exp(x) for each `argument(k)`, which is not above 0. Besides 2 ULPs, it is off by no more than a
// rounding of x would make it. The vectors go through each stage together, since a processor does not look
// far enough ahead to overlap such long chains by itself.
template <size_t kCount, class D, class Argument>
HWY_INLINE std::array<hn::Vec<D>, kCount> softmax_exp(D d, const Argument& argument) {
  using T = hn::TFromD<D>;
  using Exp = SoftmaxExp<T>;
  std::array<hn::Vec<D>, kCount> r, power, result;
  HWY_UNROLL(4)
  for (size_t k = 0; k < kCount; ++k) {
    r[k] = at_least(hn::Set(d, Exp::kLowest), argument(k));
    power[k] = hn::MulAdd(r[k], hn::Set(d, std::numbers::log2e_v<T>), hn::Set(d, Exp::kRounder));
  }
  HWY_UNROLL(4)
  for (size_t k = 0; k < kCount; ++k) {
    r[k] =
        hn::NegMulAdd(hn::Sub(power[k], hn::Set(d, Exp::kRounder)), hn::Set(d, std::numbers::ln2_v<T>), r[k]);
    power[k] =
        hn::BitCast(d, hn::ShiftLeft<Exp::kMantissaBits>(hn::BitCast(hn::RebindToUnsigned<D>(), power[k])));
    result[k] = hn::Set(d, Exp::kTerms.back());
  }
  HWY_UNROLL(16)
  for (size_t i = 2; i <= Exp::kTerms.size(); ++i) {
    const auto term = hn::Set(d, Exp::kTerms[Exp::kTerms.size() - i]);
    HWY_UNROLL(4)
    for (size_t k = 0; k < kCount; ++k) result[k] = hn::MulAdd(result[k], r[k], term);
  }
  HWY_UNROLL(4)
  for (size_t k = 0; k < kCount; ++k) result[k] = hn::Mul(result[k], power[k]);
  return result;
}

}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
