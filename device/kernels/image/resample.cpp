#include "device/kernels/image/resample.h"

#include "device/kernels/conversion/cast.h"

namespace npu {
namespace {

// Pixels of more channels than this are long enough to be blended as rows.
constexpr int64_t kMaxInterleavedChannels = 16;

// One launch. If it has both axes, they are neighbours.
struct ResamplePass {
  const AxisTaps* rows = nullptr;
  const AxisTaps* columns = nullptr;

  int64_t first_column_axis() const { return columns != nullptr ? columns->axis : rows->axis + 1; }
  int64_t first_row_axis() const { return rows != nullptr ? rows->axis : columns->axis; }

  Dims resized(Dims dims) const {
    for (const AxisTaps* taps : {rows, columns}) {
      if (taps != nullptr) dims[taps->axis] = std::ssize(taps->starts);
    }
    return dims;
  }

  Tensor as_planes(const Tensor& tensor) const {
    const Dims& dims = tensor.dims();
    return tensor.reshaped({volume(dims, 0, first_row_axis()),
                            volume(dims, first_row_axis(), first_column_axis()),
                            volume(dims, first_column_axis(), tensor.rank())});
  }
};

std::vector<ResamplePass> plan_passes(const Tensor& input, std::span<const AxisTaps> taps) {
  std::vector<ResamplePass> passes;
  const AxisTaps& last = taps.back();
  if (volume(input.dims(), last.axis + 1, input.rank()) <= kMaxInterleavedChannels) {
    taps = taps.first(taps.size() - 1);
    const bool is_image = !taps.empty() && taps.back().axis == last.axis - 1;
    passes.push_back({is_image ? &taps.back() : nullptr, &last});
    if (is_image) taps = taps.first(taps.size() - 1);
  }
  // Those that shrink go first, so that nothing in between is larger than both the input and the output.
  for (const AxisTaps& axis : taps) {
    const bool shrinks = std::ssize(axis.starts) < input.dim(axis.axis);
    passes.insert(shrinks ? passes.begin() : passes.end(), {.rows = &axis});
  }
  return passes;
}

// Each of a pixel's channels gets an entry of its own, so that a kernel can treat a row as plain elements.
TapTable upload_taps(Executor& executor, const AxisTaps& taps, int64_t channels, DataType sum_type) {
  const int64_t outputs = std::ssize(taps.starts) * channels;
  std::vector<int32_t> starts(outputs);
  std::vector<double> weights(outputs * taps.width);
  for (int64_t x = 0, entry = 0; x < std::ssize(taps.starts); ++x) {
    for (int64_t channel = 0; channel < channels; ++channel, ++entry) {
      starts[entry] = static_cast<int32_t>(taps.starts[x] * channels + channel);
      for (int64_t tap = 0; tap < taps.width; ++tap)
        weights[tap * outputs + entry] = taps.weights[x * taps.width + tap];
    }
  }
  return {executor.upload(OPCERT_INT32, {outputs}, starts),
          launch_cast(executor, executor.upload(OPCERT_DOUBLE, {taps.width, outputs}, weights), sum_type),
          channels};
}

}  // namespace

void launch_resample(Executor& executor, const Tensor& input, const std::vector<AxisTaps>& taps,
                     const Tensor& output) {
  const DataType sum_type =
      input.type == OPCERT_DOUBLE || kWideIntegers.has(input.type) ? OPCERT_DOUBLE : OPCERT_FLOAT;
  const std::vector<ResamplePass> passes = plan_passes(input, taps);
  Tensor source = input;
  for (const ResamplePass& pass : passes) {
    const Tensor target =
        &pass == &passes.back() ? output : executor.allocate(sum_type, {pass.resized(source.dims())});
    ResampleArguments arguments{pass.as_planes(source), pass.as_planes(target), sum_type};
    if (pass.rows != nullptr) arguments.rows = upload_taps(executor, *pass.rows, 1, sum_type);
    if (pass.columns != nullptr) {
      const int64_t channels = volume(source.dims(), pass.columns->axis + 1, source.rank());
      arguments.columns = upload_taps(executor, *pass.columns, channels, sum_type);
    }
    executor.queue(std::move(arguments));
    source = target;
  }
}

}  // namespace npu
