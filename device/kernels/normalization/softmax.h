#pragma once

#include "device/runtime/op.h"

namespace npu {

enum class SoftmaxKind { soft, log, hard };

struct Softmax {
  SoftmaxKind kind{};
  int64_t axis = -1;
  // Whether `axis` and all those after it count as one.
  bool flattens = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Along one axis, which counts from the front. A row whose maximum is infinite gives NaNs.
Tensor launch_softmax(Executor& executor, const Tensor& input, int64_t axis, bool takes_log = false);

struct SoftmaxArguments {
  static constexpr std::string_view kKernel = "Softmax";
  bool takes_log = false;
  AxisSplit split;
  // These have a 16-bit type only if `split.inner` is 1.
  Tensor input;
  Tensor output;
};

}  // namespace npu
