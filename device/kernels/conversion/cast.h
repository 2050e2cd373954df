#pragma once

#include "device/runtime/op.h"

namespace npu {

// Between any two types but strings and complex numbers.
struct Cast {
  DataType to = OPCERT_FLOAT;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// As Cast with its defaults. A tensor that has the type already is returned as it is.
Tensor launch_cast(Executor& executor, const Tensor& input, DataType to);

// A tensor of rank 0.
inline Tensor launch_scalar(Executor& executor, DataType type, double value) {
  return launch_cast(executor, executor.upload(OPCERT_DOUBLE, {}, std::vector{value}), type);
}

struct CastArguments {
  static constexpr std::string_view kKernel = "Cast";
  Tensor input;
  Tensor output;
};

}  // namespace npu
