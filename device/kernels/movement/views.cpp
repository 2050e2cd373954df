#include "device/kernels/movement/views.h"

#include <algorithm>
#include <optional>

namespace npu {

std::string Reshape::describe() const { return fmt::format("Reshape[view, allow_zero={}]", allow_zero); }

Tensor Reshape::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  Dims dims = executor.read_list("shape", in[1]);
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
    check(dims[axis] >= 0, "input 'shape' has the entry {}", dims[axis]);
  }
  if (free_axis) {
    const int64_t rest = volume(dims);
    check(rest > 0, "input 'shape' has -1 beside a dimension of 0");
    dims[*free_axis] = data.size() / rest;
  }
  if (volume(dims) != data.size())
    refuse(OPCERT_INVALID, "input 'shape' gives {}, which cannot hold {}", dims_text(dims),
           dims_text(data.dims()));
  return data.reshaped(std::move(dims));
}

std::string Flatten::describe() const { return fmt::format("Flatten[view, axis={}]", axis); }

Tensor Flatten::launch(Executor&, const Operands& in) const {
  const Tensor& data = in[0];
  const int64_t cut = axis == data.rank() ? axis : resolve_axis("axis", axis, data.rank());
  return data.reshaped({volume(data.dims(), 0, cut), volume(data.dims(), cut, data.rank())});
}

Tensor Squeeze::launch(Executor& executor, const Operands& in) const {
  constexpr int64_t kRemoved = -1;
  Dims dims = in[0].dims();
  if (in.has(1)) {
    for (const int64_t axis : resolve_axes("axes", executor.read_list("axes", in[1]), in[0].rank())) {
      check(dims[axis] == 1, "'axes' names axis {}, whose length is {}", axis, dims[axis]);
      dims[axis] = kRemoved;
    }
  }
  std::erase(dims, in.has(1) ? kRemoved : 1);
  return in[0].reshaped(std::move(dims));
}

Tensor Unsqueeze::launch(Executor& executor, const Operands& in) const {
  constexpr int64_t kKept = -1;
  const Dims axes = in.has(1) ? executor.read_list("axes", in[1]) : Dims{axis};
  Dims dims(in[0].rank() + axes.size(), kKept);
  for (const int64_t inserted : resolve_axes("axes", axes, std::ssize(dims))) dims[inserted] = 1;
  auto next = in[0].dims().begin();
  for (int64_t& dim : dims) {
    if (dim == kKept) dim = *next++;
  }
  return in[0].reshaped(std::move(dims));
}

Tensor Shape::launch(Executor& executor, const Operands& in) const {
  const int64_t rank = in[0].rank();
  const auto position = [&](int64_t bound) {
    return in[0].dims().begin() + std::clamp<int64_t>(bound < 0 ? bound + rank : bound, 0, rank);
  };
  const Dims dims(position(start), std::max(position(start), position(end)));
  return executor.upload(OPCERT_INT64, {std::ssize(dims)}, dims);
}

Tensor Size::launch(Executor& executor, const Operands& in) const {
  return executor.upload_scalar(OPCERT_INT64, in[0].size());
}

}  // namespace npu
