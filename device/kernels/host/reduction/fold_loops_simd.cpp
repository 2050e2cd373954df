#include <algorithm>
#include <array>

#include "device/kernels/host/reduction/fold_loops.h"
#include "device/kernels/host/streaming.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/reduction/fold_loops_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int64_t kStreamAhead = kPrefetchBytes / kFoldStreams;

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

// Halves the lanes of both. In each block of 128 bits, a's results take the even lanes and b's the odd ones.
template <Fold kFold, class D>
HWY_INLINE hn::Vec<D> join_interleaved(D d, hn::Vec<D> a, hn::Vec<D> b) {
  return join<kFold>(hn::InterleaveLower(d, a, b), hn::InterleaveUpper(d, a, b));
}

// Joins the blocks of 128 bits, lane by lane.
template <Fold kFold, class D>
HWY_INLINE void store_joined_blocks(D d, hn::Vec<D> blocks, hn::TFromD<D>* to) {
  if constexpr (HWY_MAX_LANES_D(D) * sizeof(*to) <= 16) {
    hn::StoreU(blocks, d, to);
  } else {
    const hn::Half<D> half;
    store_joined_blocks<kFold>(half, join<kFold>(hn::LowerHalf(half, blocks), hn::UpperHalf(half, blocks)),
                               to);
  }
}

// The lanes of four vectors are folded for about the price of one's.
template <Fold kFold, class D, class T = hn::TFromD<D>>
HWY_INLINE std::array<T, kFoldStreams> fold_lanes(D d, const std::array<hn::Vec<D>, kFoldStreams>& v) {
  std::array<T, kFoldStreams> totals;
  if constexpr (sizeof(T) == 4) {
    const auto even = join_interleaved<kFold>(d, v[0], v[2]);
    const auto odd = join_interleaved<kFold>(d, v[1], v[3]);
    store_joined_blocks<kFold>(d, join_interleaved<kFold>(d, even, odd), totals.data());
  } else {
    store_joined_blocks<kFold>(d, join_interleaved<kFold>(d, v[0], v[1]), totals.data());
    store_joined_blocks<kFold>(d, join_interleaved<kFold>(d, v[2], v[3]), totals.data() + 2);
  }
  return totals;
}

// Rows of at least one vector.
template <Fold kFold, class T>
HWY_INLINE std::array<T, kFoldStreams> fold_four_rows(const std::array<const T*, kFoldStreams>& rows,
                                                      int64_t length, T identity) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  // The first vector counts only so far that whole ones remain.
  int64_t i = (length - 1) % lanes + 1;
  const auto counted = hn::FirstN(d, i);
  std::array<hn::Vec<decltype(d)>, kFoldStreams> partial;
  HWY_UNROLL(4)
  for (int r = 0; r < kFoldStreams; ++r) {
    prefetch(rows[r], kStreamAhead);
    partial[r] = hn::IfThenElse(counted, term<kFold>(d, rows[r]), hn::Set(d, identity));
  }
  for (; i < length; i += lanes) {
    HWY_UNROLL(4)
    for (int r = 0; r < kFoldStreams; ++r) {
      prefetch(rows[r] + i, kStreamAhead);
      partial[r] = join<kFold>(partial[r], term<kFold>(d, rows[r] + i));
    }
  }
  return fold_lanes<kFold>(d, partial);
}

template <Fold kFold, class T>
void fold_along(T* totals, const T* terms, int64_t rows, int64_t length, T identity) {
  if (length < static_cast<int64_t>(hn::Lanes(hn::ScalableTag<T>()))) {
    const hn::CappedTag<T, 1> one;
    for (int64_t row = 0; row < rows; ++row) {
      auto total = hn::Set(one, identity);
      for (int64_t i = 0; i < length; ++i) total = join<kFold>(total, term<kFold>(one, terms++));
      totals[row] = hn::GetLane(total);
    }
    return;
  }
  // Streams that run out repeat the last row.
  const int64_t quarter = divide_up(rows, kFoldStreams);
  for (int64_t a = 0; a < quarter; ++a) {
    const int64_t b = std::min(a + quarter, rows - 1);
    const int64_t c = std::min(b + quarter, rows - 1);
    const int64_t d = std::min(c + quarter, rows - 1);
    const auto folded = fold_four_rows<kFold, T>(
        {terms + a * length, terms + b * length, terms + c * length, terms + d * length}, length, identity);
    totals[a] = folded[0];
    totals[b] = folded[1];
    totals[c] = folded[2];
    totals[d] = folded[3];
  }
}

// Of kRows rows that lie `apart`.
template <Fold kFold, int kRows, class T>
HWY_INLINE void fold_columns(T* totals, const T* terms, int64_t width, int64_t apart) {
  const auto fold_at = [&](auto d, int64_t i) HWY_ATTR {
    auto total = hn::LoadU(d, totals + i);
    HWY_UNROLL(4)
    for (int r = 0; r < kRows; ++r) {
      prefetch(terms + r * apart + i, kStreamAhead);
      total = join<kFold>(total, term<kFold>(d, terms + r * apart + i));
    }
    hn::StoreU(total, d, totals + i);
  };
  const hn::ScalableTag<T> whole;
  const auto lanes = static_cast<int64_t>(hn::Lanes(whole));
  int64_t i = 0;
  for (; i + lanes <= width; i += lanes) fold_at(whole, i);
  for (; i < width; ++i) fold_at(hn::CappedTag<T, 1>(), i);
}

template <Fold kFold, class T>
void fold_across(T* totals, const T* terms, int64_t rows, int64_t width, int64_t step) {
  const int64_t quarter = rows / kFoldStreams;
  for (int64_t row = 0; row < quarter; ++row)
    fold_columns<kFold, kFoldStreams>(totals, terms + row * step, width, quarter * step);
  for (int64_t row = quarter * kFoldStreams; row < rows; ++row)
    fold_columns<kFold, 1>(totals, terms + row * step, width, 0);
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
