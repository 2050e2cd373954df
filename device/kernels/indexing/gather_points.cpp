#include "device/kernels/indexing/gather_points.h"

#include "device/kernels/indexing/gather.h"
#include "device/kernels/indexing/positions.h"

namespace npu {

std::string GatherElements::describe() const { return fmt::format("GatherElements[axis={}]", axis); }

Tensor GatherElements::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  const Tensor positions =
      launch_element_positions(executor, data.dims(), in[1], resolve_axis("axis", axis, data.rank()));
  return launch_gather(executor, data.flattened(), positions, 0);
}

std::string GatherND::describe() const { return fmt::format("GatherND[batch_dims={}]", batch_dims); }

Tensor GatherND::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  const Tensor& indices = in[1];
  const Tensor positions = launch_tuple_positions(executor, data.dims(), indices, batch_dims);
  check(indices.dim(-1) > 0, "input 'indices' has tuples of no coordinates");
  const int64_t row_axis = batch_dims + indices.dim(-1);
  Dims rows(data.dims().begin() + row_axis, data.dims().end());
  rows.insert(rows.begin(), volume(data.dims(), 0, row_axis));
  return launch_gather(executor, data.reshaped(rows), positions, 0);
}

}  // namespace npu
