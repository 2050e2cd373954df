// Loads and stores between a tensor's element type and the type that a kernel computes in.
// Highway includes this once for each instruction set, so the guard toggles.
#if defined(NPU_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NPU_LANES_INL_H
#undef NPU_LANES_INL_H
#else
#define NPU_LANES_INL_H
#endif

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// The 16-bit floats are computed in float.
template <class T>
using Working = hwy::If<hwy::IsSpecialFloat<T>(), float, T>;

template <class D, class V>
HWY_INLINE hn::Vec<D> widen(D d, V stored) {
  using T = hn::TFromV<V>;
  if constexpr (hwy::IsSame<T, hn::TFromD<D>>()) {
    return stored;
  } else if constexpr (hwy::IsSame<T, hwy::float16_t>() && HWY_TARGET == HWY_SSE2) {
    // Highway's stand-in for the missing instruction reads infinity and NaN as numbers from 65536 up.
    const auto value = hn::PromoteTo(d, stored);
    const auto special = hn::Ge(hn::Abs(value), hn::Set(d, 0x1p16F));
    return hn::Or(value, hn::IfThenElseZero(special, hn::Inf(d)));
  } else if constexpr (hwy::IsSpecialFloat<T>()) {
    return hn::PromoteTo(d, stored);
  } else {
    return hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<D>(), stored));
  }
}

// Rounds to nearest for a floating T. For an integer T, truncates and saturates.
template <class T, class D>
HWY_INLINE hn::Vec<hn::Rebind<T, D>> narrow(D, hn::Vec<D> working) {
  if constexpr (hwy::IsSame<T, hn::TFromD<D>>()) {
    return working;
  } else if constexpr (hwy::IsSpecialFloat<T>()) {
    return hn::DemoteTo(hn::Rebind<T, D>(), working);
  } else {
    return hn::DemoteTo(hn::Rebind<T, D>(), hn::ConvertTo(hn::RebindToSigned<D>(), working));
  }
}

template <class D, class T>
HWY_INLINE hn::Vec<D> load(D d, const T* from) {
  return widen(d, hn::LoadU(hn::Rebind<T, D>(), from));
}

}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
