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

// The quotients of unsigned 16-bit lanes, within the error of the processor's estimate of a reciprocal.
template <class D, class V = hn::Vec<D>>
HWY_INLINE auto rough_quotients(D d, V a, V b) {
  const hn::Repartition<int32_t, D> words;
  const hn::Repartition<float, D> reals;
  const auto quotient = [&](V x, V y) HWY_ATTR {
    const auto reciprocal = hn::ApproximateReciprocal(hn::ConvertTo(reals, hn::BitCast(words, y)));
    return hn::ConvertInRangeTo(words, hn::Mul(hn::ConvertTo(reals, hn::BitCast(words, x)), reciprocal));
  };
  const V zero = hn::Zero(d);
  return hn::ReorderDemote2To(hn::RebindToSigned<D>(),
                              quotient(hn::InterleaveLower(d, a, zero), hn::InterleaveLower(d, b, zero)),
                              quotient(hn::InterleaveUpper(d, a, zero), hn::InterleaveUpper(d, b, zero)));
}

// (256a + 128) / 256b has the whole part of a / b, and is more than 2^-9 of itself away from a whole number.
// For x86 alone: its reciprocals have 11 good bits, and its packing undoes its interleaving.
inline void divide_bytes(const ElementTile& shared) {
  const ElementTile tile = shared;
  size_t i = 0;
  const auto advance = [&](auto d) HWY_ATTR {
    const hn::Repartition<uint16_t, decltype(d)> pairs;
    const auto half = hn::Set(d, 128);
    for (; i + hn::Lanes(d) <= tile.length; i += hn::Lanes(d)) {
      const auto a = load_operand<uint8_t>(d, tile, 0, i);
      const auto b = load_operand<uint8_t>(d, tile, 1, i);
      const auto lower =
          rough_quotients(pairs, hn::ZipLower(pairs, half, a), hn::ZipLower(pairs, hn::Zero(d), b));
      const auto upper =
          rough_quotients(pairs, hn::ZipUpper(pairs, half, a), hn::ZipUpper(pairs, hn::Zero(d), b));
      store_results<uint8_t>(d, hn::ReorderDemote2To(d, lower, upper), tile, i);
    }
  };
  advance(hn::CappedTag<uint8_t, kLineBytes>());
  advance(TileTag<uint8_t>());
}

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

template <class A, class B>
void divide_pixels(const ElementTile& shared) {
  using Result = hwy::If<(sizeof(A) > sizeof(B)), A, B>;
  const ElementTile tile = shared;
  const TileTag<float> d;
  const Floats scale = hn::Set(d, tile.parameters.alpha);
  for (size_t i = 0; i < tile.length; i += hn::Lanes(d)) {
    const Floats a = load_operand<A>(d, tile, 0, i);
    const Floats b = load_operand<B>(d, tile, 1, i);
    store_results<Result>(d, scaled_quotient<A, B>(a, b, scale), tile, i);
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
