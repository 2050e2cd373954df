// Makes a TileFunction of a function on vectors.
// Highway includes this once for each instruction set, so the guard toggles.
#if defined(NPU_TILE_LANES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef NPU_TILE_LANES_INL_H
#undef NPU_TILE_LANES_INL_H
#else
#define NPU_TILE_LANES_INL_H
#endif

#include "device/kernels/host/elementwise/tiles.h"
#include "device/kernels/host/lanes-inl.h"
#include "device/kernels/host/streaming-inl.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {

// A tile is a whole number of these vectors.
template <class T>
using TileTag = hn::CappedTag<T, kTileQuantum>;
using Floats = hn::Vec<TileTag<float>>;
// What a function computes on, for elements that are stored as T.
template <class T>
using LanesOf = hn::Vec<TileTag<Working<T>>>;

template <class T>
constexpr DataType stored_type() {
  if (hwy::IsSame<T, hwy::float16_t>()) return OPCERT_FLOAT16;
  return hwy::IsSame<T, hwy::bfloat16_t>() ? OPCERT_BFLOAT16 : tile_type<T>();
}

// Passes as many arguments as the function takes.
template <class Function, class V>
HWY_INLINE auto call_with_first_of(V a, V b, V c) {
  if constexpr (std::is_invocable_v<Function, V>) {
    return Function{}(a);
  } else if constexpr (std::is_invocable_v<Function, V, V>) {
    return Function{}(a, b);
  } else {
    return Function{}(a, b, c);
  }
}

template <class T, class D>
HWY_INLINE hn::Vec<D> load_operand(D d, const ElementTile& tile, size_t operand, size_t at) {
  const T* from = static_cast<const T*>(tile.operands[operand]) + at;
  if (tile.streams) prefetch(from);
  return load(d, from);
}

template <class T, class D>
HWY_INLINE void store_results(D d, hn::Vec<D> values, const ElementTile& tile, size_t at) {
  store_or_stream(tile.streams, narrow<T>(d, values), static_cast<T*>(tile.results) + at);
}

template <class, class D>
HWY_INLINE void store_results(D, hn::Mask<D> truths, const ElementTile& tile, size_t at) {
  const hn::RebindToUnsigned<D> words;
  const hn::Rebind<uint8_t, D> bytes;
  const auto ones = hn::IfThenElseZero(hn::RebindMask(words, truths), hn::Set(words, 1));
  if constexpr (sizeof(hn::TFromD<D>) == 1) {
    store_results<uint8_t>(bytes, ones, tile, at);
  } else {
    store_results<uint8_t>(bytes, hn::TruncateTo(bytes, ones), tile, at);
  }
}

template <class T, size_t kOperands, class Function>
void run_lanewise(const ElementTile& shared) {
  // A copy, which the stores cannot be taken to change.
  const ElementTile tile = shared;
  const TileTag<Working<T>> d;
  for (size_t i = 0; i < tile.length; i += hn::Lanes(d)) {
    const auto a = load_operand<T>(d, tile, 0, i);
    const auto b = kOperands > 1 ? load_operand<T>(d, tile, 1, i) : hn::Set(d, tile.parameters.alpha);
    const auto c = kOperands > 2 ? load_operand<T>(d, tile, 2, i) : hn::Set(d, tile.parameters.beta);
    store_results<T>(d, call_with_first_of<Function>(a, b, c), tile, i);
  }
}

// For a lambda without captures that takes a LanesOf<T> for each operand. If there is one operand, it may
// take alpha and beta as well. It gives a vector, or a mask, which is stored as bools. A uint8_t is a bool.
template <class T, size_t kOperands, class Function>
TileFunction lanewise(Function, int64_t cost = 1) {
  using V = LanesOf<T>;
  constexpr DataType kType = stored_type<T>();
  constexpr bool kGivesVector = std::is_same_v<decltype(call_with_first_of<Function>(V(), V(), V())), V>;
  return {
      run_lanewise<T, kOperands, Function>, {kType, kType, kType}, kGivesVector ? kType : OPCERT_BOOL, cost};
}

}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
