#include <array>
#include <cmath>

#include "device/kernels/host/reduction/fold_loops.h"
#include "device/kernels/host/reduction/tiles.h"
#include "device/kernels/normalization/softmax.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/normalization/softmax_simd.cpp"
#include <hwy/foreach_target.h>

#include "device/kernels/host/normalization/row_walk-inl.h"
#include "device/kernels/host/normalization/softmax_exp-inl.h"
#include "device/kernels/host/normalization/tile_pipeline-inl.h"

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {

// What the last pass needs of the sum of a row's softmax_exp().
template <class T>
HWY_INLINE T log_or_reciprocal(bool takes_log, T sum) {
  return takes_log ? std::log(sum / SoftmaxExp<T>::kOne) : 1 / sum;
}

template <class T>
HWY_INLINE T largest_of_row(const T* x, int64_t length) {
  const hn::ScalableTag<T> d;
  auto largest = hn::Set(d, x[0]);
  walk_row(d, length, [&](auto at) NPU_STEP {
    largest = at.max_with(largest, [&](size_t k) NPU_STEP { return at.load(x, k); });
  });
  return hn::ReduceMax(d, largest);
}

// Returns their sum.
template <class T>
HWY_INLINE T write_powers(TilePipeline<T>& pipeline, T largest, const T* x, T* y, int64_t length) {
  const hn::ScalableTag<T> d;
  const auto shift = hn::Set(d, largest);
  auto sums = hn::Zero(d);
  walk_row(d, length, [&]<class Step>(Step at) NPU_STEP {
    const auto powers =
        softmax_exp<Step::kVectors>(d, [&](size_t k) NPU_STEP { return hn::Sub(at.load(x, k), shift); });
    const auto power = [&](size_t k) NPU_STEP { return powers[k]; };
    at.store_each(y, power);
    sums = at.add_to(sums, power);
    pipeline.advance(at);
  });
  return hn::ReduceSum(d, sums);
}

template <class T>
HWY_INLINE void finish_row(bool takes_log, T largest, T total, const T* x, T* y, int64_t length) {
  const hn::ScalableTag<T> d;
  const auto shift = hn::Set(d, largest);
  const auto totals = hn::Set(d, total);
  walk_row(d, length, [&](auto at) NPU_STEP {
    takes_log
        ? at.store_each(y, [&](size_t k) NPU_STEP { return hn::Sub(hn::Sub(at.load(x, k), shift), totals); })
        : at.store_each(y, [&](size_t k) NPU_STEP { return hn::Mul(at.load(y, k), totals); });
  });
}

template <class T>
void softmax_of_rows(const SoftmaxArguments& args, int64_t begin, int64_t end) {
  const int64_t length = args.split.length;
  const int64_t at_once = rows_per_tile(length);
  TilePipeline<T> pipeline(args.input, args.output, at_once * length);
  std::array<T, kAxisTileLength> largest;
  std::array<T, kAxisTileLength> totals;
  for (int64_t row = begin; row < end; row += at_once) {
    const int64_t rows = std::min(end - row, at_once);
    const T* x = pipeline.read(row * length, rows * length);
    T* y = pipeline.tile(row * length);
    for (int64_t i = 0; i < rows; ++i) largest[i] = largest_of_row(x + i * length, length);
    for (int64_t i = 0; i < rows; ++i)
      totals[i] = log_or_reciprocal(
          args.takes_log, write_powers(pipeline, largest[i], x + i * length, y + i * length, length));
    for (int64_t i = 0; i < rows; ++i)
      finish_row(args.takes_log, largest[i], totals[i], x + i * length, y + i * length, length);
    pipeline.commit(row * length, rows * length);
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
  const auto for_each_step = [&](const auto& body) NPU_STEP {
    for (int64_t row = 0; row < end; row += step)
      walk_row(d, strip.width, [&](auto at) NPU_STEP { body(at, input + row, output + row); });
  };

  std::array<T, kAxisTileLength> largest;
  std::copy_n(input, strip.width, largest.data());
  fold_loops<T>(Fold::max).across(largest.data(), input, args.split.length, strip.width, step);
  const auto shifted = [&](auto at, const T* x, size_t k)
                           NPU_STEP { return hn::Sub(at.load(x, k), at.load(largest.data(), k)); };

  std::array<T, kAxisTileLength> totals;
  std::fill_n(totals.data(), strip.width, T{0});
  for_each_step([&]<class Step>(Step at, const T* x, T* y) NPU_STEP {
    const auto powers = softmax_exp<Step::kVectors>(d, [&](size_t k) NPU_STEP { return shifted(at, x, k); });
    at.store_each(y, [&](size_t k) NPU_STEP { return powers[k]; });
    at.store_each(totals.data(),
                  [&](size_t k) NPU_STEP { return hn::Add(at.load(totals.data(), k), powers[k]); });
  });
  for (int64_t i = 0; i < strip.width; ++i) totals[i] = log_or_reciprocal(args.takes_log, totals[i]);
  for_each_step([&, takes_log = args.takes_log](auto at, const T* x, T* y) NPU_STEP {
    at.store_each(y, [&](size_t k) NPU_STEP {
      const auto total = at.load(totals.data(), k);
      return takes_log ? hn::Sub(shifted(at, x, k), total) : hn::Mul(at.load(y, k), total);
    });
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
