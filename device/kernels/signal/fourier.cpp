#include "device/kernels/signal/fourier.h"

#include <bit>

#include "device/kernels/conversion/cast.h"
#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/matrix/matmul.h"
#include "device/kernels/movement/padding.h"
#include "device/kernels/movement/strided_copy.h"

namespace npu {
namespace {

// The longest transform that is one product, and so the size of the largest matrix.
constexpr int64_t kLongestDirect = 64;
// The kernels reduce their angles in 64-bit integers, which must hold the square of this.
constexpr int64_t kLongestTransform = int64_t{1} << 30;

Tensor twiddles(Executor& executor, DataType type, int64_t samples, int64_t parts, const FourierPlan& plan) {
  Tensor table = executor.allocate(type, {{samples, parts, plan.bins, 2}});
  executor.queue(TwiddlesArguments{plan.length, plan.sign, table});
  return table;
}

Tensor chirp(Executor& executor, DataType type, int64_t length, int sign, int64_t first, int64_t count) {
  Tensor table = executor.allocate(type, {{count, 2}});
  executor.queue(ChirpArguments{length, sign, first, table});
  return table;
}

Tensor complex_product(Executor& executor, const Tensor& input, const Tensor& factors) {
  Dims dims = input.dims();
  dims.back() = 2;
  Tensor output = executor.allocate(input.type, {dims});
  executor.queue(ComplexMultiplyArguments{input, factors, output});
  return output;
}

// The largest factor that is at most the square root. It is 1 for a prime.
int64_t balanced_factor(int64_t length) {
  int64_t best = 1;
  for (int64_t factor = 2; factor * factor <= length; ++factor) {
    if (length % factor == 0) best = factor;
  }
  return best;
}

Tensor direct_transform(Executor& executor, const Tensor& signals, const FourierPlan& plan) {
  const int64_t rows = signals.dim(0);
  const int64_t depth = signals.dim(1) * signals.dim(2);
  const Tensor table = twiddles(executor, signals.type, signals.dim(1), signals.dim(2), plan);
  return launch_matmul(executor, signals.reshaped({rows, depth}), table.reshaped({depth, plan.bins * 2}))
      .reshaped({rows, plan.bins, 2});
}

// Reads each signal as a grid of this width, and transforms the grid's columns: [rows, width, bins, 2].
Tensor transform_columns(Executor& executor, const Tensor& signals, int64_t width, const FourierPlan& plan) {
  const int64_t rows = signals.dim(0);
  const int64_t height = signals.dim(1) / width;
  const int64_t parts = signals.dim(2);
  const Tensor columns =
      launch_transpose(executor, signals.reshaped({rows, height, width, parts}), {0, 2, 1, 3});
  return launch_fourier(executor, columns.reshaped({rows * width, height, parts}), plan)
      .reshaped({rows, width, plan.bins, 2});
}

// Cooley and Tukey: sample n is at row n / width and column n % width, and bin k at row k % height.
Tensor factored_transform(Executor& executor, const Tensor& signals, const FourierPlan& plan,
                          int64_t height) {
  const int64_t rows = signals.dim(0);
  const int64_t width = plan.length / height;
  const int64_t missing = round_up(signals.dim(1), width) - signals.dim(1);
  Tensor grid =
      launch_pad(executor, signals, {0, 0, 0}, {0, missing, 0}, launch_scalar(executor, signals.type, 0));
  grid = transform_columns(executor, grid, width, {height, height, plan.sign});
  grid = complex_product(executor, grid,
                         twiddles(executor, grid.type, width, 1, {plan.length, height, plan.sign}));
  const int64_t wanted = divide_up(plan.bins, height);
  grid =
      transform_columns(executor, grid.reshaped({rows, plan.length, 2}), height, {width, wanted, plan.sign});
  grid = launch_transpose(executor, grid, {0, 2, 1, 3});
  return launch_slice(executor, grid.reshaped({rows, wanted * height, 2}), 1, 0, plan.bins);
}

// Bluestein: as 2kn = k^2 + n^2 - (k - n)^2, a transform of any length is a convolution with a chirp, and
// that is done by transforms whose length is a power of two.
Tensor chirp_transform(Executor& executor, const Tensor& signals, const FourierPlan& plan) {
  const DataType type = signals.type;
  const int64_t samples = signals.dim(1);
  const int64_t taps = samples + plan.bins - 1;
  const auto padded = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(taps)));
  const Tensor filter =
      chirp(executor, type, plan.length, -plan.sign, 1 - samples, taps).reshaped({1, taps, 2});
  const Tensor response =
      launch_binary(executor, BinaryFunction::div, launch_fourier(executor, filter, {padded, padded, -1}),
                    launch_scalar(executor, type, static_cast<double>(padded)));
  Tensor values =
      complex_product(executor, signals, chirp(executor, type, plan.length, plan.sign, 0, samples));
  values = complex_product(executor, launch_fourier(executor, values, {padded, padded, -1}), response);
  values =
      launch_slice(executor, launch_fourier(executor, values, {padded, taps, 1}), 1, samples - 1, plan.bins);
  return complex_product(executor, values, chirp(executor, type, plan.length, plan.sign, 0, plan.bins));
}

}  // namespace

Tensor launch_fourier(Executor& executor, const Tensor& signals, const FourierPlan& plan) {
  if (plan.length <= kLongestDirect) return direct_transform(executor, signals, plan);
  if (plan.length > kLongestTransform)
    refuse(OPCERT_UNSUPPORTED, "a transform of more than {} samples", kLongestTransform);
  const int64_t factor = balanced_factor(plan.length);
  return factor > 1 ? factored_transform(executor, signals, plan, factor)
                    : chirp_transform(executor, signals, plan);
}

}  // namespace npu
