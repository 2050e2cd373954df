#include <array>
#include <cmath>

#include "device/kernels/host/reduction/fold_loops.h"
#include "device/kernels/host/reduction/tiles.h"
#include "device/kernels/normalization/softmax.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/normalization/softmax_simd.cpp"
#include <hwy/foreach_target.h>

#include "device/kernels/host/normalization/row_walk-inl.h"
#include "device/kernels/host/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {

template <class T>
void softmax_of_row(bool takes_log, T largest, const T* x, T* y, int64_t length) {
  const hn::ScalableTag<T> d;
  const auto shift = hn::Set(d, largest);
  auto sums = hn::Zero(d);
  walk_row(d, length, [&](auto at) HWY_ATTR {
    const auto power = vector_exp(d, at.within_row(hn::Sub(at.load(x), shift)));
    at.store(power, y);
    sums = hn::Add(sums, at.within_row(power));
  });
  const T sum = hn::ReduceSum(d, sums);
  if (takes_log) {
    const auto log_sum = hn::Set(d, std::log(sum));
    walk_row(d, length, [&](auto at) HWY_ATTR { at.store(hn::Sub(hn::Sub(at.load(x), shift), log_sum), y); });
  } else {
    const auto reciprocal = hn::Set(d, 1 / sum);
    walk_row(d, length, [&](auto at) HWY_ATTR { at.store(hn::Mul(at.load(y), reciprocal), y); });
  }
}

template <class T>
void softmax_of_rows(const SoftmaxArguments& args, int64_t begin, int64_t end) {
  const int64_t length = args.split.length;
  const FoldLoops<T> maximum = fold_loops<T>(Fold::max);
  AxisTileReader<T> input(args.input, length);
  AxisTileWriter<T> output(args.output, length);
  for (int64_t first = begin * length; first < end * length; first += length) {
    const T* x = input.read(first, length);
    softmax_of_row(args.takes_log, maximum.along(x[0], x, length), x, output.tile(first), length);
    output.commit(first, length);
  }
}

// The same steps, with a lane for each column.
template <class T>
void softmax_of_strip(const SoftmaxArguments& args, ColumnStrips::Strip strip) {
  const hn::ScalableTag<T> d;
  const T* input = elements<T>(args.input) + strip.offset;
  T* output = elements<T>(args.output) + strip.offset;
  const int64_t step = args.split.inner;
  const int64_t end = args.split.length * step;
  const auto for_each_vector = [&](const auto& body) HWY_ATTR {
    for (int64_t row = 0; row < end; row += step)
      walk_row(d, strip.width, [&](auto at) HWY_ATTR { body(at, input + row, output + row); });
  };

  std::array<T, kAxisTileLength> largest;
  std::copy_n(input, strip.width, largest.data());
  const FoldLoops<T> maximum = fold_loops<T>(Fold::max);
  for (int64_t row = step; row < end; row += step) maximum.across(largest.data(), input + row, strip.width);
  const auto shifted = [&](auto at, const T* x)
                           HWY_ATTR { return hn::Sub(at.load(x), at.load(largest.data())); };

  std::array<T, kAxisTileLength> totals;
  std::fill_n(totals.data(), strip.width, T{0});
  for_each_vector([&](auto at, const T* x, T* y) HWY_ATTR {
    const auto power = vector_exp(d, shifted(at, x));
    at.store(power, y);
    at.store(hn::Add(at.load(totals.data()), power), totals.data());
  });
  for (int64_t i = 0; i < strip.width; ++i) totals[i] = args.takes_log ? std::log(totals[i]) : 1 / totals[i];
  for_each_vector([&, takes_log = args.takes_log](auto at, const T* x, T* y) HWY_ATTR {
    const auto total = at.load(totals.data());
    at.store(takes_log ? hn::Sub(shifted(at, x), total) : hn::Mul(at.load(y), total), y);
  });
}

template <class T>
void softmax_as(const SoftmaxArguments& args, int64_t begin, int64_t end) {
  if (args.split.inner == 1) return softmax_of_rows<T>(args, begin, end);
  const ColumnStrips strips(args.split);
  for (int64_t i = begin; i < end; ++i) softmax_of_strip<T>(args, strips[i]);
}

void softmax_any(const SoftmaxArguments& args, int64_t begin, int64_t end) {
  (args.input.type == OPCERT_DOUBLE ? softmax_as<double> : softmax_as<float>)(args, begin, end);
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {
namespace {

HWY_EXPORT(softmax_any);

void run_softmax(const SoftmaxArguments& args, Threads& threads) {
  constexpr int64_t kElementCost = 4;
  const ColumnStrips strips(args.split);
  threads.for_ranges(
      strips.count(), strips.elements_in_each() * kElementCost,
      [&](int64_t begin, int64_t end) { HWY_DYNAMIC_DISPATCH(softmax_any)(args, begin, end); });
}

const RegisterHostKernel<run_softmax> kSoftmaxKernel;

}  // namespace
}  // namespace npu
#endif
