#pragma once

#include "device/kernels/host/conversion/row_converter.h"

// The vector loops of the conversion kernels, for the instruction set in use.
namespace npu {

inline constexpr TypeSet kVectorConvertible = kHalfFloats | kNarrowIntegers | TypeSet{OPCERT_INT32};

// For a type of kVectorConvertible.
RowConverter vector_to_float(DataType from);
RowConverter vector_from_float(DataType to);

// Neighbouring elements, each with its own scale and zero point. `y` may be `x`.
template <class Real>
struct ScaledRow {
  const Real* x;
  const Real* scale;
  const Real* zero_point;
  Real* y;
  int64_t count;
};

struct IntegerRange {
  int32_t lowest;
  int32_t highest;
};

// x / scale + zero_point. With a range, the quotient is rounded to even and the sum is saturated.
void quantize_row(const ScaledRow<float>& row, const IntegerRange* range);
void quantize_row(const ScaledRow<double>& row, const IntegerRange* range);

// (x - zero_point) * scale
void dequantize_row(const ScaledRow<float>& row);
void dequantize_row(const ScaledRow<double>& row);

}  // namespace npu
