#include "device/kernels/host/reduction/fold_loops.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/reduction/fold_loops_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

template <Fold kFold, class D>
HWY_INLINE hn::Vec<D> term(D d, const hn::TFromD<D>* from) {
  const auto x = hn::LoadU(d, from);
  if constexpr (kFold == Fold::sum_of_squares) {
    return hn::Mul(x, x);
  } else if constexpr (kFold == Fold::sum_of_magnitudes && hwy::IsSigned<hn::TFromD<D>>()) {
    return hn::Abs(x);
  } else {
    return x;
  }
}

template <Fold kFold, class V>
HWY_INLINE V join(V a, V b) {
  if constexpr (kFold == Fold::product) {
    return hn::Mul(a, b);
  } else if constexpr (kFold == Fold::max) {
    return hn::Max(a, b);
  } else if constexpr (kFold == Fold::min) {
    return hn::Min(a, b);
  } else {
    return hn::Add(a, b);
  }
}

// Folds whole vectors, of which there is at least one. Four chains hide the latency of each step.
template <Fold kFold, class D>
HWY_INLINE hn::Vec<D> fold_vectors(D d, const hn::TFromD<D>* terms, int64_t count) {
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  auto first = term<kFold>(d, terms);
  int64_t i = lanes;
  if (count >= 4 * lanes) {
    auto second = term<kFold>(d, terms + lanes);
    auto third = term<kFold>(d, terms + 2 * lanes);
    auto fourth = term<kFold>(d, terms + 3 * lanes);
    for (i = 4 * lanes; i + 4 * lanes <= count; i += 4 * lanes) {
      first = join<kFold>(first, term<kFold>(d, terms + i));
      second = join<kFold>(second, term<kFold>(d, terms + i + lanes));
      third = join<kFold>(third, term<kFold>(d, terms + i + 2 * lanes));
      fourth = join<kFold>(fourth, term<kFold>(d, terms + i + 3 * lanes));
    }
    first = join<kFold>(join<kFold>(first, second), join<kFold>(third, fourth));
  }
  for (; i < count; i += lanes) first = join<kFold>(first, term<kFold>(d, terms + i));
  return first;
}

template <Fold kFold, class T>
T fold_along(T total, const T* terms, int64_t count) {
  const hn::ScalableTag<T> d;
  const hn::CappedTag<T, 1> one;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const int64_t in_vectors = count - count % lanes;
  auto result = hn::Set(one, total);
  if (in_vectors > 0) {
    T partial[hn::MaxLanes(d)];
    hn::StoreU(fold_vectors<kFold>(d, terms, in_vectors), d, partial);
    for (int64_t i = 0; i < lanes; ++i) result = join<kFold>(result, hn::LoadU(one, partial + i));
  }
  for (int64_t i = in_vectors; i < count; ++i) result = join<kFold>(result, term<kFold>(one, terms + i));
  return hn::GetLane(result);
}

template <Fold kFold, class T>
void fold_across(T* totals, const T* terms, int64_t count) {
  const auto fold_at = [&](auto d, int64_t i) HWY_ATTR {
    hn::StoreU(join<kFold>(hn::LoadU(d, totals + i), term<kFold>(d, terms + i)), d, totals + i);
  };
  const hn::ScalableTag<T> whole;
  const auto lanes = static_cast<int64_t>(hn::Lanes(whole));
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) fold_at(whole, i);
  for (; i < count; ++i) fold_at(hn::CappedTag<T, 1>(), i);
}

template <class T, Fold kFold>
constexpr FoldLoops<T> kLoops{fold_along<kFold, T>, fold_across<kFold, T>};

template <class T>
FoldLoops<T> loops_for(Fold fold) {
  return fold == Fold::sum                 ? kLoops<T, Fold::sum>
         : fold == Fold::sum_of_squares    ? kLoops<T, Fold::sum_of_squares>
         : fold == Fold::sum_of_magnitudes ? kLoops<T, Fold::sum_of_magnitudes>
         : fold == Fold::product           ? kLoops<T, Fold::product>
         : fold == Fold::max               ? kLoops<T, Fold::max>
                                           : kLoops<T, Fold::min>;
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {

template <class T>
FoldLoops<T> fold_loops(Fold fold) {
  HWY_EXPORT_T(Table, loops_for<T>);
  return HWY_DYNAMIC_DISPATCH_T(Table)(fold);
}

template FoldLoops<float> fold_loops(Fold);
template FoldLoops<double> fold_loops(Fold);
template FoldLoops<int64_t> fold_loops(Fold);
template FoldLoops<uint64_t> fold_loops(Fold);

}  // namespace npu
#endif
