#include <algorithm>

#include "device/kernels/host/image/row_filters.h"
#include "device/kernels/host/streaming.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/image/row_filters_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

// Calls action(d, x) for whole vectors, and then for single lanes.
template <class T, class Action>
HWY_INLINE void along_row(int64_t count, const Action& action) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  int64_t x = 0;
  for (; x + lanes <= count; x += lanes) action(d, x);
  for (; x < count; ++x) action(hn::CappedTag<T, 1>(), x);
}

template <class T>
void add_rows(WeightedRow<T> first, WeightedRow<T> second, const T* before, T* sums, int64_t count) {
  along_row<T>(count, [=](auto d, int64_t x) HWY_ATTR {
    auto sum = before != nullptr ? hn::LoadU(d, before + x) : hn::Zero(d);
    sum = hn::MulAdd(hn::LoadU(d, first.pixels + x), hn::Set(d, first.weight), sum);
    if (second.pixels != nullptr)
      sum = hn::MulAdd(hn::LoadU(d, second.pixels + x), hn::Set(d, second.weight), sum);
    hn::StoreU(sum, d, sums + x);
  });
}

template <class T>
void round_row(T* row, int64_t count) {
  along_row<T>(count,
               [=](auto d, int64_t x) HWY_ATTR { hn::StoreU(hn::Round(hn::LoadU(d, row + x)), d, row + x); });
}

using Floats = hn::ScalableTag<float>;

template <class T>
std::vector<int32_t> find_windows(const ColumnTaps<T>& taps) {
  const auto lanes = static_cast<int64_t>(hn::Lanes(Floats()));
  const int64_t last_window = taps.length - lanes - (taps.width - 1) * taps.step;
  std::vector<int32_t> windows;
  for (int64_t x = 0; x < taps.count && taps.count >= lanes; x += lanes) {
    const auto [lowest, highest] =
        std::ranges::minmax(std::span(taps.starts + std::min(x, taps.count - lanes), lanes));
    const bool fits = highest - lowest < lanes && last_window >= 0;
    windows.push_back(fits ? static_cast<int32_t>(std::min<int64_t>(lowest, last_window)) : -1);
  }
  return windows;
}

// The two neighbours at each start. That takes half the loads of gathering, and no instruction that some
// processors are slow at.
template <class D>
HWY_INLINE hn::Vec<D> load_pairs(D d, const float* row, const int32_t* starts) {
  if constexpr (hn::MaxLanes(D()) <= 2) {
    return hn::LoadU(d, row + *starts);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_pairs(half, row, starts + hn::Lanes(half) / 2), load_pairs(half, row, starts));
  }
}

// The taps of a vector of outputs. kWidth is their number, if that is known at compile time.
template <int64_t kWidth>
struct VectorTaps {
  using Vector = hn::Vec<Floats>;

  // A pixel without weight must not count, even if it is not finite.
  HWY_INLINE Vector add(Vector sum, Vector pixels, int64_t tap) const {
    const auto weight = hn::LoadU(Floats(), weights + tap * weight_step);
    return hn::MulAdd(hn::IfThenZeroElse(hn::Eq(weight, hn::Zero(Floats())), pixels), weight, sum);
  }

  HWY_INLINE Vector blend_pairs(const float* row) const {
    const Floats d;
    auto sum = hn::Zero(d);
    for (int64_t tap = 0; tap < width(); tap += 2) {
      // Of an odd number of taps, the last is paired with one that has been added.
      const int64_t first = std::min(tap, width() - 2);
      const auto lower = load_pairs(d, row + first, starts);
      const auto upper = load_pairs(d, row + first, starts + hn::Lanes(d) / 2);
      if (first == tap) sum = add(sum, hn::ConcatEven(d, upper, lower), first);
      sum = add(sum, hn::ConcatOdd(d, upper, lower), first + 1);
    }
    return sum;
  }

  HWY_INLINE Vector blend(const float* row, int32_t window) const {
    const Floats d;
    const hn::RebindToSigned<Floats> di;
    auto sum = hn::Zero(d);
    if (window >= 0) {
      // In an enlargement, one load holds a tap of every lane.
      const auto shuffle = hn::IndicesFromVec(d, hn::Sub(hn::LoadU(di, starts), hn::Set(di, window)));
      for (int64_t tap = 0; tap < width(); ++tap)
        sum = add(sum, hn::TableLookupLanes(hn::LoadU(d, row + window + tap * step), shuffle), tap);
    } else if (!HWY_HAVE_SCALABLE && step == 1 && width() > 1) {
      sum = blend_pairs(row);
    } else {
      for (int64_t tap = 0; tap < width(); ++tap)
        sum = add(sum, hn::GatherIndex(d, row + tap * step, hn::LoadU(di, starts)), tap);
    }
    return sum;
  }

  int64_t width() const { return kWidth != 0 ? kWidth : any_width; }

  const int32_t* starts;
  const float* weights;
  int64_t weight_step;
  int64_t any_width;
  int64_t step;
};

template <int64_t kWidth>
void blend_vectors(const ColumnTaps<float>& table, const float* row, float* sums,
                   std::span<const std::byte> upcoming) {
  const auto lanes = static_cast<int64_t>(hn::Lanes(Floats()));
  const int64_t share = std::ssize(upcoming) / std::ssize(table.windows);
  VectorTaps<kWidth> taps{table.starts, table.weights, table.count, table.width, table.step};
  int64_t fetched = 0;
  int64_t due = 0;
  for (int64_t left = table.count; const int32_t window : table.windows) {
    for (due += share; fetched < due; fetched += kLineBytes) prefetch(upcoming.data(), fetched);
    hn::StoreU(taps.blend(row, window), Floats(), sums);
    // The last vector overlaps the one before it.
    const int64_t advance = std::min(lanes, left - lanes);
    left -= advance;
    taps.starts += advance;
    taps.weights += advance;
    sums += advance;
  }
}

template <class T>
void blend_columns(const ColumnTaps<T>& taps, const T* row, T* sums, std::span<const std::byte> upcoming) {
  if constexpr (hwy::IsSame<T, float>()) {
    if (!taps.windows.empty())
      return (taps.width == 2 ? blend_vectors<2> : blend_vectors<0>)(taps, row, sums, upcoming);
  }
  for (int64_t x = 0; x < taps.count; ++x) {
    const T* pixels = row + taps.starts[x];
    T sum = 0;
    for (int64_t tap = 0; tap < taps.width; ++tap) {
      const T weight = taps.weights[tap * taps.count + x];
      if (weight != 0) sum += weight * pixels[tap * taps.step];
    }
    sums[x] = sum;
  }
}

template <class T>
RowFilters<T> filters_of() {
  return {add_rows<T>, find_windows<T>, blend_columns<T>, round_row<T>};
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {

RowFilters<float> row_filters(float) {
  HWY_EXPORT_T(Filters, filters_of<float>);
  return HWY_DYNAMIC_DISPATCH_T(Filters)();
}

RowFilters<double> row_filters(double) {
  HWY_EXPORT_T(Filters, filters_of<double>);
  return HWY_DYNAMIC_DISPATCH_T(Filters)();
}

}  // namespace npu
#endif
