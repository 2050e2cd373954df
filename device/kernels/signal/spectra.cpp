#include "device/kernels/signal/spectra.h"

#include <algorithm>

#include "device/kernels/conversion/cast.h"
#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/movement/strided_copy.h"
#include "device/kernels/signal/fourier.h"

namespace npu {
namespace {

void expect_signals(std::string_view name, const Tensor& signals) {
  check(signals.rank() >= 2 && (signals.dim(-1) == 1 || signals.dim(-1) == 2),
        "input '{}' is {}, but must end in a signal axis and then 1 or 2", name, dims_text(signals.dims()));
}

int64_t read_positive(Executor& executor, std::string_view name, const Tensor& scalar) {
  const int64_t value = executor.read_integer(name, scalar);
  check(value > 0, "input '{}' is {}, but must be positive", name, value);
  return value;
}

int64_t one_sided_bins(int64_t length) { return length / 2 + 1; }

// From [rows, samples, parts] to [rows, the output's length, the output's parts].
Tensor transform_rows(Executor& executor, const Dft& op, Tensor rows, int64_t length) {
  if (!op.inverse)
    return launch_fourier(executor, rows, {length, op.onesided ? one_sided_bins(length) : length, -1});
  if (op.onesided) {
    const Tensor folded = executor.allocate(rows.type, {rows.dims()});
    executor.queue(FoldSpectrumArguments{length, rows, folded});
    rows = folded;
  }
  rows = launch_fourier(executor, rows, {length, length, 1});
  if (op.onesided) rows = launch_slice(executor, rows, 2, 0, 1);
  return launch_binary(executor, BinaryFunction::div, rows,
                       launch_scalar(executor, rows.type, static_cast<double>(length)));
}

int64_t frame_length(Executor& executor, const Operands& in) {
  if (in.has(2)) in[2].expect_rank("window", 1);
  if (!in.has(3)) return in.has(2) ? in[2].dim(0) : in[0].dim(1);
  in[3].expect_rank("frame_length", 0);
  const int64_t length = read_positive(executor, "frame_length", in[3]);
  if (in.has(2)) in[2].expect_dims("window", {length});
  return length;
}

}  // namespace

std::string Dft::describe() const { return fmt::format("Dft[inverse={}, onesided={}]", inverse, onesided); }

Tensor Dft::launch(Executor& executor, const Operands& in) const {
  const Tensor& input = in[0];
  expect_signals("input", input);
  if (in.has(1)) in[1].expect_rank("dft_length", 0);
  in[2].expect_rank("axis", 0);
  const int64_t axis = resolve_axis("axis", executor.read_integer("axis", in[2]), input.rank());
  check(axis != input.rank() - 1, "'axis' names the last axis, which holds the parts of a number");
  const int64_t parts = input.dim(-1);
  check(!onesided || parts == (inverse ? 2 : 1), "attribute 'onesided' needs a {} input",
        inverse ? "complex" : "real");
  const bool to_real = onesided && inverse;
  const int64_t given = input.dim(axis);
  const int64_t length = in.has(1) ? read_positive(executor, "dft_length", in[1])
                         : to_real ? 2 * (given - 1)
                                   : given;
  check(length > 0, "input 'input' is {}, which leaves no samples to transform", dims_text(input.dims()));

  Dims dims = input.dims();
  dims[axis] = onesided && !inverse ? one_sided_bins(length) : length;
  dims.back() = to_real ? 1 : 2;
  if (volume(dims) == 0 || given == 0) return launch_zeros(executor, input.type, dims);

  const int64_t outer = volume(dims, 0, axis);
  const int64_t inner = volume(dims, axis + 1, input.rank() - 1);
  const int64_t used = std::min(given, to_real ? one_sided_bins(length) : length);
  const Tensor rows = launch_dense_copy(executor, {outer, inner, used, parts},
                                        {input, 0, {given * inner * parts, parts, inner * parts, 1}});
  const Tensor result = transform_rows(executor, *this, rows.reshaped({outer * inner, used, parts}), length);
  return launch_transpose(executor, result.reshaped({outer, inner, dims[axis], dims.back()}), {0, 2, 1, 3})
      .reshaped(dims);
}

std::string Stft::describe() const { return fmt::format("Stft[onesided={}]", onesided); }

Tensor Stft::launch(Executor& executor, const Operands& in) const {
  const Tensor& signal = in[0];
  signal.expect_rank("signal", 3);
  expect_signals("signal", signal);
  const int64_t batch = signal.dim(0);
  const int64_t samples = signal.dim(1);
  const int64_t parts = signal.dim(2);
  check(!onesided || parts == 1, "attribute 'onesided' needs a real signal");
  // Any longer step gives one frame too.
  const int64_t step = std::min(read_positive(executor, "frame_step", in[1]), samples);
  const int64_t length = frame_length(executor, in);
  check(length > 0 && length <= samples, "input 'signal' is {}, which holds no frame of length {}",
        dims_text(signal.dims()), length);

  const int64_t count = (samples - length) / step + 1;
  const int64_t bins = onesided ? one_sided_bins(length) : length;
  const Dims dims{batch, count, bins, 2};
  if (batch == 0) return executor.allocate(signal.type, {dims});
  Tensor frames = launch_dense_copy(executor, {batch, count, length * parts},
                                    {signal, 0, {samples * parts, step * parts, 1}});
  frames = frames.reshaped({batch * count, length, parts});
  if (in.has(2)) frames = launch_binary(executor, BinaryFunction::mul, frames, in[2].reshaped({length, 1}));
  return launch_fourier(executor, frames, {length, bins, -1}).reshaped(dims);
}

}  // namespace npu
