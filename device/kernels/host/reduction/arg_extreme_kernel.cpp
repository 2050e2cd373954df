#include <array>

#include "device/kernels/host/reduction/tiles.h"
#include "device/kernels/reduction/arg_extreme.h"
#include "device/kernels/reduction/fold.h"

namespace npu {
namespace {

template <class T>
bool displaces(ArgExtreme op, T candidate, T best) {
  return (op.smallest ? candidate < best : candidate > best) || (op.last_of_ties && candidate == best);
}

template <class T>
int64_t extreme_of_row(ArgExtreme op, AxisTileReader<T>& input, int64_t offset, int64_t length) {
  T best = *input.read(offset, 1);
  int64_t index = 0;
  for (int64_t done = 0; done < length; done += kAxisTileLength) {
    const int64_t count = std::min(length - done, kAxisTileLength);
    const T* x = input.read(offset + done, count);
    for (int64_t i = 0; i < count; ++i) {
      if (!displaces(op, x[i], best)) [[likely]]
        continue;
      best = x[i];
      index = done + i;
    }
  }
  return index;
}

template <class T>
void extremes_of_strip(ArgExtreme op, AxisTileReader<T>& input, AxisSplit split, ColumnStrips::Strip strip,
                       int64_t* indices) {
  std::array<T, kAxisTileLength> best;
  std::copy_n(input.read(strip.offset, strip.width), strip.width, best.data());
  std::fill_n(indices, strip.width, 0);
  for (int64_t row = 1; row < split.length; ++row) {
    const T* x = input.read(strip.offset + row * split.inner, strip.width);
    for (int64_t i = 0; i < strip.width; ++i) {
      if (!displaces(op, x[i], best[i])) continue;
      best[i] = x[i];
      indices[i] = row;
    }
  }
}

void run_arg_extreme(const ArgExtremeArguments& args, Threads& threads) {
  const AxisSplit& split = args.split;
  const ColumnStrips strips(split);
  auto* indices = elements<int64_t>(args.output);
  with_accumulator_type(accumulator_type(args.input.type), [&]<class T>(T) {
    threads.for_ranges(strips.count(), strips.elements_in_each(), [&](int64_t begin, int64_t end) {
      AxisTileReader<T> input(args.input);
      for (int64_t i = begin; i < end; ++i) {
        if (split.inner == 1) {
          indices[i] = extreme_of_row(args.op, input, i * split.length, split.length);
        } else {
          const auto strip = strips[i];
          extremes_of_strip(args.op, input, split, strip, indices + strip.reduced_offset);
        }
      }
    });
  });
}

const RegisterHostKernel<run_arg_extreme> kArgExtremeKernel;

}  // namespace
}  // namespace npu
