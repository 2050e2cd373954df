#include "device/kernels/reduction/arg_extreme.h"

namespace npu {

std::string ArgExtreme::describe() const {
  return fmt::format("ArgExtreme[{}, axis={}, keep_dims={}, last_of_ties={}]", smallest ? "min" : "max", axis,
                     keep_dims, last_of_ties);
}

Tensor ArgExtreme::launch(Executor& executor, const Operands& in) const {
  return launch_arg_extreme(executor, *this, in[0]);
}

Tensor launch_arg_extreme(Executor& executor, const ArgExtreme& op, const Tensor& input) {
  const int64_t axis = resolve_axis("axis", op.axis, input.rank());
  check(!op.refuses_empty_input || input.size() > 0, "input 'data' must not be empty");
  Dims dims = input.dims();
  dims[axis] = 1;
  if (!op.keep_dims) dims.erase(dims.begin() + axis);
  const Tensor output = executor.allocate(OPCERT_INT64, {dims});
  if (output.size() == 0) return output;
  check(input.size() > 0, "'axis': axis {} of {} has no element to choose", axis, dims_text(input.dims()));
  executor.queue(ArgExtremeArguments{op, split_at_axes(input.dims(), axis, axis + 1), input, output});
  return output;
}

}  // namespace npu
