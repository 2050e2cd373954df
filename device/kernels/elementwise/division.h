#pragma once

#include "device/runtime/op.h"

namespace npu {

// The vision op: (src1 * scale) / src2 on uint8, float16 and float in any mix, without broadcasting.
struct Divide {
  float scale = 1;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

DataType promoted_type(DataType a, DataType b);

struct DivideArguments {
  static constexpr std::string_view kKernel = "Divide";
  Tensor a;
  Tensor b;
  Tensor output;
  float scale;
};

}  // namespace npu
