#include "device/kernels/host/reduction/tiles.h"
#include "device/kernels/reduction/cumulate.h"

namespace npu {
namespace {

template <class T>
void cumulate_strip(Cumulate op, AxisSplit split, int64_t width, const T* x, T* y) {
  const int64_t step = op.reverse ? -split.inner : split.inner;
  int64_t at = op.reverse ? (split.length - 1) * split.inner : 0;
  const T identity = op.multiplies ? 1 : 0;
  for (int64_t i = 0; i < width; ++i) y[at + i] = op.exclusive ? identity : x[at + i];
  for (int64_t row = 1; row < split.length; ++row, at += step) {
    const T* terms = x + (op.exclusive ? at : at + step);
    const T* totals = y + at;
    T* next = y + at + step;
    for (int64_t i = 0; i < width; ++i) next[i] = op.multiplies ? totals[i] * terms[i] : totals[i] + terms[i];
  }
}

template <class T>
void cumulate_as(const CumulateArguments& args, Threads& threads) {
  const ColumnStrips strips(args.split);
  threads.for_ranges(strips.count(), strips.elements_in_each(), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const auto strip = strips[i];
      cumulate_strip(args.op, args.split, strip.width, elements<T>(args.input) + strip.offset,
                     elements<T>(args.output) + strip.offset);
    }
  });
}

void run_cumulate(const CumulateArguments& args, Threads& threads) {
  const DataType type = args.input.type;
  if (!kWideIntegers.has(type))
    return with_real_type(type, [&]<class T>(T) { cumulate_as<T>(args, threads); });
  // Unsigned arithmetic gives the bits of signed integers too, and may wrap.
  (element_bytes(type) == 4 ? cumulate_as<uint32_t> : cumulate_as<uint64_t>)(args, threads);
}

const RegisterHostKernel<run_cumulate> kCumulateKernel;

}  // namespace
}  // namespace npu
