#include "device/kernels/host/image/roi_bins.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/image/roi_bins_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

// Pools two vectors of channels at once, if a pixel has two: they share the offsets and the weights.
template <int64_t kChannels, bool kMax, class D, class Samples, class Work>
HWY_INLINE void pool_bin(D d, Samples rows, Samples columns, int64_t samples, const Work* pixels,
                         Work* pooled) {
  constexpr bool kHasSecond = hn::MaxLanes(D()) < kChannels;
  const size_t lanes = hn::Lanes(d);
  // A sample outside the image is 0.
  const int64_t divisor = std::max<int64_t>(samples, 1);
  const bool all_inside = std::ssize(rows) * std::ssize(columns) == divisor;
  auto first = kMax && all_inside ? hn::Neg(hn::Inf(d)) : hn::Zero(d);
  auto second = first;
#pragma GCC unroll 2
  for (const auto& y : rows) {
    const Work* upper = pixels + y.low * kChannels;
    const Work* lower = pixels + y.high * kChannels;
#pragma GCC unroll 2
    for (const auto& x : columns) {
      const auto along_x = [&](const Work* line) HWY_ATTR {
        return hn::MulAdd(hn::LoadU(d, line + x.low * kChannels), hn::Set(d, x.low_weight),
                          hn::Mul(hn::LoadU(d, line + x.high * kChannels), hn::Set(d, x.high_weight)));
      };
      const auto with_sample = [&](hn::Vec<D> so_far, size_t channel) HWY_ATTR {
        const auto sample = hn::MulAdd(along_x(upper + channel), hn::Set(d, y.low_weight),
                                       hn::Mul(along_x(lower + channel), hn::Set(d, y.high_weight)));
        return kMax ? hn::Max(so_far, sample) : hn::Add(so_far, sample);
      };
      first = with_sample(first, 0);
      if constexpr (kHasSecond) second = with_sample(second, lanes);
    }
  }
  const auto divisors = hn::Set(d, static_cast<Work>(divisor));
  hn::StoreU(kMax ? first : hn::Div(first, divisors), d, pooled);
  if constexpr (kHasSecond) hn::StoreU(kMax ? second : hn::Div(second, divisors), d, pooled + lanes);
}

template <class Work, int64_t kChannels, bool kMax>
void pool_run(const BinRun<Work> run, const Work* pixels, Work* pooled) {
  const hn::CappedTag<Work, kChannels> d;
  const int64_t samples = run.rows.per_bin * run.columns.per_bin;
  int64_t column = run.first % run.columns.count;
  for (int64_t row = run.first / run.columns.count, left = run.count; left > 0; ++row, column = 0) {
    const auto rows = run.rows[row];
    for (; column < run.columns.count && left > 0; ++column, --left, pooled += kChannels) {
      const auto columns = run.columns[column];
      for (size_t c = 0; c < kChannels; c += 2 * hn::Lanes(d)) {
        // Most models ask for two samples each way, which are too few for loops.
        if (rows.size() == 2 && columns.size() == 2) {
          pool_bin<kChannels, kMax>(d, rows.template first<2>(), columns.template first<2>(), samples,
                                    pixels + c, pooled + c);
        } else {
          pool_bin<kChannels, kMax>(d, rows, columns, samples, pixels + c, pooled + c);
        }
      }
    }
  }
}

template <class Work>
void pool_any_run(const BinRun<Work>& run, int64_t channels, const Work* pixels, Work* pooled) {
  if (channels == 1)
    return (run.pool_max ? pool_run<Work, 1, true> : pool_run<Work, 1, false>)(run, pixels, pooled);
  (run.pool_max ? pool_run<Work, kBlockChannels, true> : pool_run<Work, kBlockChannels, false>)(run, pixels,
                                                                                                pooled);
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {

void pool_bins(const BinRun<float>& run, int64_t channels, const float* pixels, float* pooled) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(pool_any_run<float>)(run, channels, pixels, pooled);
}

void pool_bins(const BinRun<double>& run, int64_t channels, const double* pixels, double* pooled) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(pool_any_run<double>)(run, channels, pixels, pooled);
}

}  // namespace npu
#endif
