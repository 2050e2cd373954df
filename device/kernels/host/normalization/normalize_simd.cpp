#include <array>
#include <cmath>

#include "device/kernels/host/reduction/fold_loops.h"
#include "device/kernels/host/reduction/tiles.h"
#include "device/kernels/normalization/batch_norm.h"
#include "device/kernels/normalization/normalize.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/normalization/normalize_simd.cpp"
#include <hwy/foreach_target.h>

#include "device/kernels/host/normalization/row_walk-inl.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {

// One thread's passes over runs of `length` elements from `first` on.
template <class T>
class RowPasses {
 public:
  RowPasses(const Tensor& input, const Tensor& output) : input_(input), output_(output) {}

  T mean(int64_t first, int64_t length) {
    T sum = 0;
    for_each_tile(first, length,
                  [&](const T* x, int64_t, int64_t count) HWY_ATTR { sum = sums_.along(sum, x, count); });
    return sum / static_cast<T>(length);
  }

  // A pass of its own, since the mean of the squares less the square of the mean can lose every digit.
  T variance(int64_t first, int64_t length, T mean) {
    const auto center = hn::Set(D(), mean);
    std::array<T, kAxisTileLength> deviations;
    T sum = 0;
    for_each_tile(first, length, [&](const T* x, int64_t, int64_t count) HWY_ATTR {
      walk_row(D(), count,
               [&](auto at) HWY_ATTR { at.store(hn::Sub(at.load(x), center), deviations.data()); });
      sum = squares_.along(sum, deviations.data(), count);
    });
    return sum / static_cast<T>(length);
  }

  // (x - mean) * factor + bias
  void affine(int64_t first, int64_t length, T mean, T factor, T bias) {
    write(first, length, [=](auto x, auto, int64_t) HWY_ATTR {
      return hn::MulAdd(hn::Sub(x, hn::Set(D(), mean)), hn::Set(D(), factor), hn::Set(D(), bias));
    });
  }

  // The same, with all three for each element.
  void affine(int64_t first, int64_t length, const T* mean, const T* factor, const T* bias) {
    write(first, length, [=](auto x, auto at, int64_t done) HWY_ATTR {
      return hn::MulAdd(hn::Sub(x, at.load(mean + done)), at.load(factor + done), at.load(bias + done));
    });
  }

  // (x - mean) * factor * scale + bias, with the last two for each element. The bias may be null.
  void standardize(int64_t first, int64_t length, T mean, T factor, const T* scale, const T* bias) {
    write(first, length, [=](auto x, auto at, int64_t done) HWY_ATTR {
      const auto standard = hn::Mul(hn::Sub(x, hn::Set(D(), mean)), hn::Set(D(), factor));
      return bias != nullptr ? hn::MulAdd(standard, at.load(scale + done), at.load(bias + done))
                             : hn::Mul(standard, at.load(scale + done));
    });
  }

 private:
  using D = hn::ScalableTag<T>;

  template <class Visit>
  HWY_INLINE void for_each_tile(int64_t first, int64_t length, const Visit& visit) {
    for (int64_t done = 0; done < length; done += kAxisTileLength) {
      const int64_t count = std::min(length - done, kAxisTileLength);
      visit(input_.read(first + done, count), done, count);
    }
  }

  template <class Formula>
  HWY_INLINE void write(int64_t first, int64_t length, Formula formula) {
    for_each_tile(first, length, [&](const T* x, int64_t done, int64_t count) HWY_ATTR {
      T* y = output_.tile(first + done);
      walk_row(D(), count, [&](auto at) HWY_ATTR { at.store(formula(at.load(x), at, done), y); });
      output_.commit(first + done, count);
    });
  }

  AxisTileReader<T> input_;
  AxisTileWriter<T> output_;
  FoldLoops<T> sums_ = fold_loops<T>(Fold::sum);
  FoldLoops<T> squares_ = fold_loops<T>(Fold::sum_of_squares);
};

template <class T>
void normalize_groups(const NormalizeArguments& args, int64_t begin, int64_t end) {
  const int64_t groups = args.input.dim(1);
  const int64_t channels = args.input.dim(2);
  const int64_t inner = args.input.dim(3);
  const int64_t length = channels * inner;
  RowPasses<T> passes(args.input, args.output);
  for (int64_t row = begin; row < end; ++row) {
    const int64_t first = row * length;
    const T mean = args.centers ? passes.mean(first, length) : 0;
    const T factor = 1 / std::sqrt(passes.variance(first, length, mean) + args.epsilon);
    if (args.statistics) {
      elements<T>(args.statistics->mean)[row] = mean;
      elements<T>(args.statistics->inverse_deviation)[row] = factor;
    }
    const int64_t first_channel = row % groups * channels;
    const T* scale = elements<T>(args.scale) + first_channel;
    const T* bias = args.bias ? elements<T>(*args.bias) + first_channel : nullptr;
    if (inner == 1) {
      passes.standardize(first, length, mean, factor, scale, bias);
      continue;
    }
    for (int64_t c = 0; c < channels; ++c)
      passes.affine(first + c * inner, inner, mean, factor * scale[c], bias != nullptr ? bias[c] : 0);
  }
}

// A row is one channel of one sample; or a whole sample, if its channels have one element each.
template <class T>
void affine_rows(const ChannelAffineArguments& args, int64_t begin, int64_t end) {
  const int64_t channels = args.split.length;
  const int64_t inner = args.split.inner;
  const T* mean = elements<T>(args.mean);
  const T* factor = elements<T>(args.factor);
  const T* bias = elements<T>(args.bias);
  RowPasses<T> passes(args.input, args.output);
  for (int64_t row = begin; row < end; ++row) {
    if (inner == 1) {
      passes.affine(row * channels, channels, mean, factor, bias);
    } else {
      const int64_t c = row % channels;
      passes.affine(row * inner, inner, mean[c], factor[c], bias[c]);
    }
  }
}

void normalize_any(const NormalizeArguments& args, int64_t begin, int64_t end) {
  (args.scale.type == OPCERT_DOUBLE ? normalize_groups<double> : normalize_groups<float>)(args, begin, end);
}

void affine_any(const ChannelAffineArguments& args, int64_t begin, int64_t end) {
  (args.factor.type == OPCERT_DOUBLE ? affine_rows<double> : affine_rows<float>)(args, begin, end);
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {
namespace {

HWY_EXPORT(normalize_any);
HWY_EXPORT(affine_any);

void run_normalize(const NormalizeArguments& args, Threads& threads) {
  constexpr int64_t kPasses = 3;
  const Dims& dims = args.input.dims();
  threads.for_ranges(dims[0] * dims[1], dims[2] * dims[3] * kPasses, [&](int64_t begin, int64_t end) {
    HWY_DYNAMIC_DISPATCH(normalize_any)(args, begin, end);
  });
}

void run_channel_affine(const ChannelAffineArguments& args, Threads& threads) {
  const int64_t row_length = args.split.inner == 1 ? args.split.length : args.split.inner;
  threads.for_ranges(args.output.size() / row_length, row_length,
                     [&](int64_t begin, int64_t end) { HWY_DYNAMIC_DISPATCH(affine_any)(args, begin, end); });
}

const RegisterHostKernel<run_normalize> kNormalizeKernel;
const RegisterHostKernel<run_channel_affine> kChannelAffineKernel;

}  // namespace
}  // namespace npu
#endif
