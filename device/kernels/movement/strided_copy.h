#pragma once

#include "device/runtime/op.h"

// The device's copy engine, and the rearrangements that are one or a few runs of it. They take any type.
// Axes count from the front.
namespace npu {

// Where the elements of a box lie in a tensor: the offset of the first, and a step for each axis of the box,
// in elements. A step may be negative, and in the source 0.
struct Strided {
  Tensor tensor;
  int64_t offset = 0;
  Dims steps;
};

// For a box that is the whole tensor.
inline Strided whole_of(const Tensor& tensor) { return {tensor, 0, dense_steps(tensor.dims())}; }

// The target is a tensor that the calling launcher has allocated. An empty box launches nothing.
void launch_strided_copy(Executor& executor, const Dims& box, const Strided& source, const Strided& target);

// These two always allocate, so their caller may go on to write to the result.
// The box as a dense tensor.
Tensor launch_dense_copy(Executor& executor, const Dims& box, const Strided& source);
// All bits clear.
Tensor launch_zeros(Executor& executor, DataType type, const Dims& dims);

// The rest give a view where nothing has to move.
Tensor launch_view_or_copy(Executor& executor, const Dims& box, const Strided& source);
// Axis i of the result is axis `permutation[i]` of the input.
Tensor launch_transpose(Executor& executor, const Tensor& input, const Dims& permutation);
Tensor launch_slice(Executor& executor, const Tensor& input, int64_t axis, int64_t first, int64_t count);
// The input must broadcast to `dims`. With one element, this fills a tensor.
Tensor launch_expand(Executor& executor, const Tensor& input, const Dims& dims);
// Both refuse parts that do not fit each other. There is at least one.
Tensor launch_concat(Executor& executor, const std::vector<Tensor>& parts, int64_t axis);
Tensor launch_stack(Executor& executor, const std::vector<Tensor>& parts, int64_t new_axis);

}  // namespace npu
