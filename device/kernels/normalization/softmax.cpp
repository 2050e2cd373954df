#include "device/kernels/normalization/softmax.h"

#include <array>

#include "device/kernels/conversion/cast.h"
#include "device/kernels/conversion/range.h"
#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/reduction/arg_extreme.h"

namespace npu {
namespace {

// Of [outer, length, inner].
Tensor launch_hardmax(Executor& executor, const Tensor& input) {
  const int64_t length = input.dim(1);
  const Tensor positions = launch_iota(executor, 0, length).reshaped({length, 1});
  const Tensor chosen = launch_arg_extreme(executor, {.axis = 1}, input);
  return launch_cast(executor, launch_binary(executor, BinaryFunction::equal, positions, chosen), input.type);
}

}  // namespace

Tensor launch_softmax(Executor& executor, const Tensor& input, int64_t axis, bool takes_log) {
  if (input.size() == 0) return input;
  const AxisSplit split = split_at_axes(input.dims(), axis, axis + 1);
  const Tensor x = split.inner == 1 ? input : launch_cast(executor, input, working_type(input.type));
  const Tensor y = executor.allocate(x.type, {x.dims()});
  executor.queue(SoftmaxArguments{takes_log, split, x, y});
  return launch_cast(executor, y, input.type);
}

std::string Softmax::describe() const {
  constexpr std::array<std::string_view, 3> kNames{"soft", "log", "hard"};
  return fmt::format("Softmax[{}, axis={}, flattens={}]", kNames.at(static_cast<size_t>(kind)), axis,
                     flattens);
}

Tensor Softmax::launch(Executor& executor, const Operands& in) const {
  const Tensor& input = in[0];
  const int64_t first = resolve_axis("axis", axis, input.rank());
  if (input.size() == 0) return input;
  const AxisSplit split = split_at_axes(input.dims(), first, flattens ? input.rank() : first + 1);
  const Tensor x = input.reshaped({split.outer, split.length, split.inner});
  const Tensor y = kind == SoftmaxKind::hard ? launch_hardmax(executor, x)
                                             : launch_softmax(executor, x, 1, kind == SoftmaxKind::log);
  return y.reshaped(input.dims());
}

}  // namespace npu
