#pragma once

#include "device/runtime/op.h"

namespace npu {

// For floats or doubles [N, C, ...]: the sum of the squares in `size` channels around each element. An even
// window reaches further ahead than back.
struct ChannelWindowSquares {
  int64_t size = 1;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct ChannelWindowArguments {
  static constexpr std::string_view kKernel = "ChannelWindowSquares";
  int64_t back = 0;
  int64_t ahead = 0;
  AxisSplit split;
  Tensor input;
  Tensor output;
};

}  // namespace npu
