#include "device/kernels/movement/rearranging.h"

#include <algorithm>

#include "device/kernels/movement/strided_copy.h"

namespace npu {

std::string Transpose::describe() const {
  return fmt::format("Transpose[perm={}]", permutation ? dims_text(*permutation) : "reversed");
}

Tensor Transpose::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  Dims order = axis_range(0, data.rank());
  std::reverse(order.begin(), order.end());
  if (permutation) {
    check(permutation->size() == order.size(), "attribute 'perm' has {} entries for rank {}",
          permutation->size(), data.rank());
    order = resolve_axes("perm", *permutation, data.rank());
  }
  return launch_transpose(executor, data, order);
}

std::string DepthToSpace::describe() const {
  return fmt::format("DepthToSpace[block={}, mode={}]", block, cells_are_adjacent ? "CRD" : "DCR");
}

Tensor DepthToSpace::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  data.expect_rank("input", 4);
  const Dims& nchw = data.dims();
  const int64_t depth = nchw[1] / block / block;
  check(depth * block * block == nchw[1],
        "the square of attribute 'blocksize', {}, does not divide {} channels", block, nchw[1]);
  const Tensor cells =
      data.reshaped(cells_are_adjacent ? Dims{nchw[0], depth, block, block, nchw[2], nchw[3]}
                                       : Dims{nchw[0], block, block, depth, nchw[2], nchw[3]});
  const Dims order = cells_are_adjacent ? Dims{0, 1, 4, 2, 5, 3} : Dims{0, 3, 4, 1, 5, 2};
  return launch_transpose(executor, cells, order)
      .reshaped({nchw[0], depth, nchw[2] * block, nchw[3] * block});
}

std::string SpaceToDepth::describe() const { return fmt::format("SpaceToDepth[block={}]", block); }

Tensor SpaceToDepth::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  data.expect_rank("input", 4);
  const Dims& nchw = data.dims();
  check(nchw[2] % block == 0 && nchw[3] % block == 0, "attribute 'blocksize', {}, does not divide {} by {}",
        block, nchw[2], nchw[3]);
  const int64_t height = nchw[2] / block;
  const int64_t width = nchw[3] / block;
  const Tensor cells = data.reshaped({nchw[0], nchw[1], height, block, width, block});
  return launch_transpose(executor, cells, {0, 3, 5, 1, 2, 4})
      .reshaped({nchw[0], nchw[1] * block * block, height, width});
}

std::string ReverseSequence::describe() const {
  return fmt::format("ReverseSequence[time_axis={}]", time_axis);
}

Tensor ReverseSequence::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  check(data.rank() >= 2, "input 'input' has rank {}, but needs a time axis and a batch axis", data.rank());
  const int64_t batch_axis = 1 - time_axis;
  in[1].expect_dims("sequence_lens", {data.dim(batch_axis)});
  const int64_t duration = data.dim(time_axis);
  const Dims lengths = executor.read_lengths("sequence_lens", in[1], duration);
  Tensor output = executor.allocate(data.type, {data.dims()});

  const Dims steps = dense_steps(data.dims());
  const int64_t step = steps[time_axis];
  const int64_t entry = steps[1];
  int64_t first = 0;
  for (const int64_t length : lengths) {
    const int64_t rest = first + length * step;
    launch_strided_copy(executor, {length, entry}, {data, rest - step, {-step, 1}},
                        {output, first, {step, 1}});
    launch_strided_copy(executor, {duration - length, entry}, {data, rest, {step, 1}},
                        {output, rest, {step, 1}});
    first += steps[batch_axis];
  }
  return output;
}

Tensor Expand::launch(Executor& executor, const Operands& in) const {
  const Dims shape = executor.read_list("shape", in[1]);
  for (const int64_t dim : shape) check(dim >= 0, "input 'shape' has the entry {}", dim);
  return launch_expand(executor, in[0], broadcast_dims(in[0].dims(), shape));
}

Tensor Tile::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  in[1].expect_dims("repeats", {data.rank()});
  const Dims repeats = executor.read_integers(in[1]);
  const Dims steps = dense_steps(data.dims());
  // Before each axis goes one that repeats it.
  Dims box;
  Strided source{data};
  Dims dims = data.dims();
  for (int64_t axis = 0; axis < data.rank(); ++axis) {
    check(repeats[axis] >= 0 && !__builtin_mul_overflow(dims[axis], repeats[axis], &dims[axis]),
          "input 'repeats' has the entry {}", repeats[axis]);
    box.insert(box.end(), {repeats[axis], data.dim(axis)});
    source.steps.insert(source.steps.end(), {0, steps[axis]});
  }
  if (volume(dims) == 0) return executor.allocate(data.type, {dims});
  return launch_view_or_copy(executor, box, source).reshaped(dims);
}

}  // namespace npu
