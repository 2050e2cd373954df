#pragma once

#include "device/runtime/op.h"

namespace npu {

// The index of the largest or smallest element along an axis, as int64.
struct ArgExtreme {
  bool smallest = false;
  int64_t axis = 0;
  bool keep_dims = true;
  bool last_of_ties = false;
  // Even if it is empty only along other axes.
  bool refuses_empty_input = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

Tensor launch_arg_extreme(Executor& executor, const ArgExtreme& op, const Tensor& input);

struct ArgExtremeArguments {
  static constexpr std::string_view kKernel = "ArgExtreme";
  ArgExtreme op;
  AxisSplit split;
  Tensor input;
  Tensor output;
};

}  // namespace npu
