#include "device/kernels/indexing/gather.h"

namespace npu {

std::string Gather::describe() const { return fmt::format("Gather[axis={}]", axis); }

Tensor Gather::launch(Executor& executor, const Operands& in) const {
  return launch_gather(executor, in[0], in[1], resolve_axis("axis", axis, in[0].rank()));
}

Tensor launch_gather(Executor& executor, const Tensor& data, const Tensor& indices, int64_t axis) {
  Dims dims = data.dims();
  dims.insert(dims.erase(dims.begin() + axis), indices.dims().begin(), indices.dims().end());
  const Tensor output = executor.allocate(data.type, {dims});
  if (indices.size() == 0) return output;
  const auto [outer, length, inner] = split_at_axes(data.dims(), axis, axis + 1);
  executor.queue(GatherArguments{data.reshaped({outer, length, inner}), indices,
                                 output.reshaped({outer, indices.size(), inner})});
  return output;
}

}  // namespace npu
