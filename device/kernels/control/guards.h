#pragma once

#include <optional>

#include "device/runtime/op.h"

// Ops that compute nothing of their own, and check at run time what a plugin has assumed.
namespace npu {

// Dropout wherever it draws nothing. Inputs: data, and an optional ratio (double) and training mode.
// Outputs: the data, and a mask of ones if it has a type.
struct InertDropout {
  DataType mask_type = OPCERT_UNDEFINED;

  std::string describe() const { return "InertDropout"; }
  Values launch(Executor& executor, const Operands& in) const;
};

// Inputs: data, and a list with a length for each of `axes`, or for each axis of the data. Gives the list.
struct CheckLengths {
  std::optional<Dims> axes;

  std::string describe() const { return "CheckLengths"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
