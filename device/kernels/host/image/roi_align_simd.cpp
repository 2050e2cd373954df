#include "device/kernels/host/host_kernel.h"
#include "device/kernels/host/image/roi_samples.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/image/roi_align_simd.cpp"
#include <hwy/foreach_target.h>

#include "device/kernels/host/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {

constexpr int64_t kC0 = 16;

// Pools one bin for a vector of neighbouring channels.
template <bool kMax, class D, class T, class Work>
HWY_INLINE hn::Vec<D> pool_bin(D d, const T* channels, const AxisSamples<Work>& y, int32_t row,
                               const AxisSamples<Work>& x, int32_t column) {
  const auto rows = y.in_bin(row);
  const auto columns = x.in_bin(column);
  if (rows.empty() || columns.empty()) return hn::Zero(d);
  const bool all_inside = std::ssize(rows) == y.per_bin() && std::ssize(columns) == x.per_bin();
  auto pooled = kMax && all_inside ? hn::Neg(hn::Inf(d)) : hn::Zero(d);
  for (const auto& sy : rows) {
    for (const auto& sx : columns) {
      const auto along_x = [&](const T* line) HWY_ATTR {
        return hn::MulAdd(load(d, line + sx.low), hn::Set(d, sx.low_weight),
                          hn::Mul(load(d, line + sx.high), hn::Set(d, sx.high_weight)));
      };
      const auto sample = hn::MulAdd(along_x(channels + sy.low), hn::Set(d, sy.low_weight),
                                     hn::Mul(along_x(channels + sy.high), hn::Set(d, sy.high_weight)));
      pooled = kMax ? hn::Max(pooled, sample) : hn::Add(pooled, sample);
    }
  }
  return kMax ? pooled : hn::Div(pooled, hn::Set(d, static_cast<Work>(y.per_bin() * x.per_bin())));
}

template <class T, bool kMax>
void pool_boxes(const RoiAlignArguments& args, int64_t begin, int64_t end) {
  using Work = Working<T>;
  const hn::CappedTag<Work, kC0> d;
  const auto lanes = static_cast<int64_t>(hn::Lanes(d));
  const ROIAlign& op = args.op;
  const Dims& stored = args.features.storage.dims;
  const int64_t channels = args.features.dims()[1];
  const int64_t block_size = stored[2] * stored[3] * kC0;
  const int64_t bins = int64_t{op.pooled_height} * op.pooled_width;

  AxisSamples<Work> y;
  AxisSamples<Work> x;
  for (int64_t k = begin; k < end; ++k) {
    const Work* box = elements<Work>(args.rois) + 5 * k;
    T* out = elements<T>(args.output) + k * channels * bins;
    if (!(box[0] > -1 && box[0] < static_cast<Work>(stored[0]))) {
      hwy::ZeroBytes(out, channels * bins * sizeof(T));
      continue;
    }
    const T* image = elements<T>(args.features) + static_cast<int64_t>(box[0]) * stored[1] * block_size;
    y.place(op, box[2], box[4], op.pooled_height, stored[2], stored[3] * kC0);
    x.place(op, box[1], box[3], op.pooled_width, stored[3], kC0);
    for (int64_t c = 0; c < channels; c += lanes) {
      const T* first_channel = image + c / kC0 * block_size + c % kC0;
      const int64_t used = std::min(lanes, channels - c);
      T* bin = out + c * bins;
      for (int32_t row = 0; row < op.pooled_height; ++row) {
        for (int32_t column = 0; column < op.pooled_width; ++column, ++bin) {
          T pooled[kC0];
          hn::StoreU(narrow<T>(d, pool_bin<kMax>(d, first_channel, y, row, x, column)),
                     hn::Rebind<T, decltype(d)>(), pooled);
          for (int64_t lane = 0; lane < used; ++lane) bin[lane * bins] = pooled[lane];
        }
      }
    }
  }
}

template <class T>
void pool_as(const RoiAlignArguments& args, int64_t begin, int64_t end) {
  (args.op.pool_max ? pool_boxes<T, true> : pool_boxes<T, false>)(args, begin, end);
}

void pool_any(const RoiAlignArguments& args, int64_t begin, int64_t end) {
  const DataType type = args.features.type;
  (type == OPCERT_FLOAT16    ? pool_as<hwy::float16_t>
   : type == OPCERT_BFLOAT16 ? pool_as<hwy::bfloat16_t>
   : type == OPCERT_DOUBLE   ? pool_as<double>
                             : pool_as<float>)(args, begin, end);
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {
namespace {

HWY_EXPORT(pool_any);

void roi_align(const RoiAlignArguments& args, Threads& threads) {
  const int64_t boxes = args.rois.dims()[0];
  constexpr int64_t kTypicalTaps = 16;
  threads.for_ranges(boxes, args.output.size() / boxes * kTypicalTaps,
                     [&](int64_t begin, int64_t end) { HWY_DYNAMIC_DISPATCH(pool_any)(args, begin, end); });
}

const RegisterHostKernel<roi_align> kRegistration;

}  // namespace
}  // namespace npu
#endif
