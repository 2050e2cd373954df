#include "device/kernels/indexing/one_hot.h"

#include "device/kernels/movement/strided_copy.h"

namespace npu {

std::string OneHot::describe() const {
  return fmt::format("OneHot[axis={}, counts_from_back={}]", axis, counts_from_back);
}

Tensor OneHot::launch(Executor& executor, const Operands& in) const {
  const Tensor& indices = in[0];
  const Tensor& values = in[2];
  check(in[1].rank() <= 1, "input 'depth' has rank {}", in[1].rank());
  const int64_t depth = executor.read_integer("depth", in[1]);
  check(depth >= 0, "input 'depth' is {}", depth);
  values.expect_dims("values", {2});
  const int64_t along = resolve_axis("axis", axis, indices.rank() + 1);
  const Dims dims = with_axis(indices.dims(), along, depth);

  const Tensor output = executor.allocate(values.type, {dims});
  if (output.size() == 0) return output;
  launch_strided_copy(executor, {output.size()}, {values, 0, {0}}, {output, 0, {1}});
  const int64_t outer = volume(dims, 0, along);
  executor.queue(OneHotArguments{counts_from_back, indices, values.rows(1, 1),
                                 output.reshaped({outer, depth, indices.size() / outer})});
  return output;
}

}  // namespace npu
