#pragma once

#include "device/runtime/op.h"

namespace npu {

// How a value that a float8 type does not hold is stored in it. No other type is affected.
struct Float8Rules {
  enum class Rounding { up, down, nearest };

  bool saturate = true;
  // Otherwise an infinity becomes NaN in the two fnuz types, as it did before Cast-24.
  bool fnuz_saturates_infinity = true;
  // For float8e8m0. The others round to the nearest, ties to even.
  Rounding exponent_rounding = Rounding::up;
};

// Between any two types but strings and complex numbers. A float result is rounded once, to the nearest. An
// integer wraps into another integer type. A float is truncated, and saturates at 8 bits and more; NaN gives
// 0.
struct Cast {
  DataType to = OPCERT_FLOAT;
  Float8Rules rules;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// The same bits as another type of their width. It is a view.
struct BitCast {
  DataType to = OPCERT_FLOAT;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// A tensor that has the type already is returned as it is.
Tensor launch_cast(Executor& executor, const Tensor& input, DataType to, const Float8Rules& rules = {});

// A tensor of rank 0.
inline Tensor launch_scalar(Executor& executor, DataType type, double value) {
  return launch_cast(executor, executor.upload_scalar(OPCERT_DOUBLE, value), type);
}

struct CastArguments {
  static constexpr std::string_view kKernel = "Cast";
  Tensor input;
  Tensor output;
  Float8Rules rules;
};

}  // namespace npu
