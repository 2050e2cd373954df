#pragma once

#include <optional>

#include "device/runtime/op.h"

// Separable filtering: along each axis, an output position is a weighted sum of neighbouring input positions.
namespace npu {

// Keeps the offsets within a row to 32 bits.
inline constexpr int64_t kMaxResampledLength = int64_t{1} << 26;

struct AxisTaps {
  int64_t axis = 0;
  int64_t width = 0;
  // For each output position, the first of `width` input positions, which all exist.
  Dims starts;
  // [output positions, width]. An input whose weight is 0 has no effect, even if it is not finite.
  std::vector<double> weights;
};

// Fills a non-empty output of the input's type, which is a real or integer one. `taps` has at least one axis,
// in rising order. Integers are rounded to nearest and saturated, once.
void launch_resample(Executor& executor, const Tensor& input, const std::vector<AxisTaps>& taps,
                     const Tensor& output);

struct TapTable {
  // Int32 [outputs].
  Tensor starts;
  // [width, outputs], in the type of the sums.
  Tensor weights;
  // From one tap to the next.
  int64_t step = 1;
};

// Blends rows of the input into one, and then elements of that row. It has at least one of the two tables.
struct ResampleArguments {
  static constexpr std::string_view kKernel = "Resample";
  // Both [planes, rows, columns]. Their types may differ.
  Tensor input;
  Tensor output;
  // Float or double.
  DataType sum_type;
  std::optional<TapTable> rows;
  std::optional<TapTable> columns;
};

}  // namespace npu
