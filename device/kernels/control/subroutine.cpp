#include "device/kernels/control/subroutine.h"

#include "device/kernels/movement/strided_copy.h"

namespace npu {

Values Subroutine::call(Executor& executor, const Operands& in, Values arguments) const {
  for (size_t i = first_capture; arguments.size() < graph->inputs.size(); ++i)
    arguments.push_back(in.value(i));
  Values results = graph->run(executor, std::move(arguments));
  for (size_t i = 0; i < results.size(); ++i) {
    check(graph->outputs[i].is_optional || !std::holds_alternative<std::monostate>(results[i]),
          "output {} of the body is an empty optional", i);
  }
  return results;
}

Tensor Subroutine::stack(Executor& executor, size_t output, const std::vector<Tensor>& turns,
                         int64_t axis) const {
  if (!turns.empty())
    return launch_stack(executor, turns, resolve_axis("scan_output_axes", axis, turns[0].rank() + 1));
  Dims dims = output_dims[output].value_or(Dims{});
  dims.insert(dims.begin() + resolve_axis("scan_output_axes", axis, std::ssize(dims) + 1), 0);
  return executor.allocate(graph->outputs[output].type, {dims});
}

}  // namespace npu
