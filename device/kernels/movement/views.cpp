#include "device/kernels/movement/views.h"

#include <optional>

#include "device/runtime/refusal.h"

namespace npu {

std::string Reshape::describe() const { return fmt::format("Reshape[view, allow_zero={}]", allow_zero); }

Tensor Reshape::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  check(in[1].rank() == 1, "input 'shape' has rank {}, not 1", in[1].rank());
  Dims dims = executor.read_integers(in[1]);
  std::optional<size_t> free_axis;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] == -1) {
      check(!free_axis, "input 'shape' has -1 twice");
      free_axis = axis;
      dims[axis] = 1;
    } else if (dims[axis] == 0 && !allow_zero) {
      check(axis < data.dims().size(), "input 'shape' has a 0 at {}, past the rank of the data", axis);
      dims[axis] = data.dims()[axis];
    }
  }
  if (free_axis) {
    const int64_t rest = volume(dims);
    check(rest > 0, "input 'shape' has -1 beside a dimension of 0");
    dims[*free_axis] = data.size() / rest;
  }
  return data.view({dims});
}

std::string Unsqueeze::describe() const { return fmt::format("Unsqueeze[view, axis={}]", axis); }

Tensor Unsqueeze::launch(Executor&, const Operands& in) const {
  Dims dims = in[0].dims();
  dims.insert(dims.begin() + resolve_axis("axis", axis, in[0].rank() + 1), 1);
  return in[0].view({dims});
}

}  // namespace npu
