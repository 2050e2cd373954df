#pragma once

#include "device/kernels/conversion/cast.h"

namespace npu {

// Which elements share a scale and a zero point. With the scale's shape, this says whether it is all of them,
// those at one position of an axis, or a block along that axis.
struct Granularity {
  int64_t axis = 1;
  int64_t block_size = 0;
  bool per_tensor_only = false;
};

// Whether a scale or a zero point is one for the whole tensor.
inline bool is_per_tensor(const Tensor& parameter) { return parameter.rank() <= 1 && parameter.size() == 1; }

// Inputs: x, a scale and an optional zero point. It divides in double if the scale is double, else in float.
struct Quantize {
  DataType to = OPCERT_UINT8;
  Granularity granularity;
  Float8Rules rules;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: x, a scale and an optional zero point.
struct Dequantize {
  DataType to = OPCERT_FLOAT;
  Granularity granularity;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// saturate(round_to_even(x / scale) + zero_point), in the zero point's type: an integer of at most 16 bits.
// `x` may have any real or integer type. The scale and the zero point each broadcast to it, in their own way.
// The division is in double if the scale is double, and otherwise in float.
Tensor launch_quantize(Executor& executor, const Tensor& x, const Tensor& scale, const Tensor& zero_point);

// A scale or a zero point, and how it is spread over the elements of x.
struct Spread {
  // Each value along the axis serves `repeat` positions, and the last one those that are left.
  struct Axis {
    int64_t length;
    int64_t repeat;
  };

  // In the type that the kernel computes in: float or double.
  Tensor values;
  // The axes of x, merged wherever that is possible. There is at least one.
  std::vector<Axis> axes;
};

struct QuantizeArguments {
  static constexpr std::string_view kKernel = "Quantize";
  Tensor input;
  Spread scale;
  Spread zero_point;
  Tensor output;
  Float8Rules rules;
};

struct DequantizeArguments {
  static constexpr std::string_view kKernel = "Dequantize";
  Tensor input;
  Spread scale;
  Spread zero_point;
  Tensor output;
};

}  // namespace npu
