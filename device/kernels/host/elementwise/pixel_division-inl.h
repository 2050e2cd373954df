// Quotients of images. These convert in registers, which is twice as fast as through tiles of float.
// Highway includes this once for each instruction set, so the guard toggles.
#if defined(NPU_PIXEL_DIVISION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NPU_PIXEL_DIVISION_INL_H
#undef NPU_PIXEL_DIVISION_INL_H
#else
#define NPU_PIXEL_DIVISION_INL_H
#endif

#include "device/kernels/elementwise/division.h"
#include "device/kernels/host/elementwise/tile_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {

HWY_INLINE Floats plain_quotient(Floats a, Floats b, Floats /*scale*/) { return hn::Div(a, b); }

HWY_INLINE Floats round_to_half(Floats value) {
  const TileTag<float> d;
  return widen(d, narrow<hwy::float16_t>(d, value));
}

// The order and the precision of the steps are part of the definition of Divide.
template <class A, class B>
HWY_INLINE Floats scaled_quotient(Floats a, Floats b, Floats scale) {
  if constexpr (sizeof(A) == 1 && sizeof(B) == 1) {
    return round_to_half(hn::Div(hn::Mul(a, scale), b));
  } else if constexpr (sizeof(A) == 2 && sizeof(B) <= 2) {
    return hn::Div(round_to_half(hn::Mul(a, round_to_half(scale))), b);
  } else if constexpr (sizeof(B) == 2 * sizeof(A)) {
    return hn::Mul(a, hn::Div(scale, b));
  } else {
    return hn::Div(hn::Mul(a, scale), b);
  }
}

template <class A, class B, auto kQuotient = scaled_quotient<A, B>>
void divide_pixels(const ElementTile& tile) {
  using Result = hwy::If<(sizeof(A) > sizeof(B)), A, B>;
  const TileTag<float> d;
  const Floats scale = hn::Set(d, tile.parameters.alpha);
  const auto* a = static_cast<const A*>(tile.operands[0]);
  const auto* b = static_cast<const B*>(tile.operands[1]);
  auto* results = static_cast<Result*>(tile.results);
  for (size_t i = 0, length = tile.length; i < length; i += hn::Lanes(d)) {
    const Floats quotient = kQuotient(load(d, a + i), load(d, b + i), scale);
    hn::StoreU(narrow<Result>(d, quotient), hn::Rebind<Result, TileTag<float>>(), results + i);
  }
}

template <class A>
auto divide_pixels_by(DataType divisor) {
  return divisor == OPCERT_UINT8   ? divide_pixels<A, uint8_t>
         : divisor == OPCERT_FLOAT ? divide_pixels<A, float>
                                   : divide_pixels<A, hwy::float16_t>;
}

inline TileFunction find_scaled_quotient(DataType dividend, DataType divisor) {
  const auto run = dividend == OPCERT_UINT8   ? divide_pixels_by<uint8_t>(divisor)
                   : dividend == OPCERT_FLOAT ? divide_pixels_by<float>(divisor)
                                              : divide_pixels_by<hwy::float16_t>(divisor);
  return {run, {dividend, divisor}, promoted_type(dividend, divisor)};
}

}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
