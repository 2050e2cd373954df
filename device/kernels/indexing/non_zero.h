#pragma once

#include <optional>

#include "device/runtime/op.h"

// Ops whose output has an entry for each element that is not zero. They wait for the device to count them.
namespace npu {

struct NonZero {
  std::string describe() const { return "NonZero"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: data, condition.
struct Compress {
  // Without one, the data is flattened.
  std::optional<int64_t> axis;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct FindNonZeroArguments {
  static constexpr std::string_view kKernel = "FindNonZero";
  Tensor input;
  Tensor positions;  // Has room for every element.
  Tensor count;
};

}  // namespace npu
