#pragma once

#include "device/runtime/op.h"

// The kernel that every reduction runs on.
namespace npu {

enum class Fold { sum, sum_of_squares, sum_of_magnitudes, product, max, min };

// The fold that joins partial results of this one.
inline Fold joining_fold(Fold fold) {
  return fold == Fold::sum_of_squares || fold == Fold::sum_of_magnitudes ? Fold::sum : fold;
}

// Float, double, int64 or uint64. It holds every value of `type`.
inline DataType accumulator_type(DataType type) {
  return kFloats.has(type) || type == OPCERT_UINT64 ? working_type(type) : OPCERT_INT64;
}

struct FoldArguments {
  static constexpr std::string_view kKernel = "Fold";
  Fold fold{};
  AxisSplit split;
  // Divides each result. It is positive.
  int64_t divisor = 1;
  Tensor input;
  Tensor output;  // [outer, inner], of any type that the input's accumulator can be cast to.
};

}  // namespace npu
