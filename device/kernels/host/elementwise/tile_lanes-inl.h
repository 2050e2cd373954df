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

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {

// A tile is a whole number of these vectors.
template <class T>
using TileTag = hn::CappedTag<T, kTileQuantum>;
using Floats = hn::Vec<TileTag<float>>;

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

template <class D>
HWY_INLINE void store_results(D d, hn::Vec<D> values, void* results, size_t at) {
  hn::StoreU(values, d, static_cast<hn::TFromD<D>*>(results) + at);
}

template <class D>
HWY_INLINE void store_results(D, hn::Mask<D> truths, void* results, size_t at) {
  const hn::RebindToUnsigned<D> words;
  const hn::Rebind<uint8_t, D> bytes;
  const auto ones = hn::IfThenElseZero(hn::RebindMask(words, truths), hn::Set(words, 1));
  if constexpr (sizeof(hn::TFromD<D>) == 1) {
    store_results(bytes, ones, results, at);
  } else {
    store_results(bytes, hn::TruncateTo(bytes, ones), results, at);
  }
}

template <class T, size_t kOperands, class Function>
void run_lanewise(const ElementTile& shared) {
  // A copy, which the stores cannot be taken to change.
  const ElementTile tile = shared;
  const TileTag<T> d;
  for (size_t i = 0; i < tile.length; i += hn::Lanes(d)) {
    const auto a = hn::LoadU(d, static_cast<const T*>(tile.operands[0]) + i);
    const auto b = kOperands > 1 ? hn::LoadU(d, static_cast<const T*>(tile.operands[1]) + i)
                                 : hn::Set(d, tile.parameters.alpha);
    const auto c = kOperands > 2 ? hn::LoadU(d, static_cast<const T*>(tile.operands[2]) + i)
                                 : hn::Set(d, tile.parameters.beta);
    store_results(d, call_with_first_of<Function>(a, b, c), tile.results, i);
  }
}

// For a lambda without captures that takes a vector of each operand. If there is one operand, it may take
// alpha and beta as well. It gives a vector, or a mask, which is stored as bools. A uint8_t is a bool.
template <class T, size_t kOperands, class Function>
TileFunction lanewise(Function, int64_t cost = 1) {
  using V = hn::Vec<TileTag<T>>;
  constexpr DataType kType = tile_type<T>();
  constexpr bool kGivesVector = std::is_same_v<decltype(call_with_first_of<Function>(V(), V(), V())), V>;
  return {
      run_lanewise<T, kOperands, Function>, {kType, kType, kType}, kGivesVector ? kType : OPCERT_BOOL, cost};
}

}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
