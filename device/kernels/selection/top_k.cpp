#include "device/kernels/selection/top_k.h"

#include "device/kernels/movement/strided_copy.h"

namespace npu {

std::string TopK::describe() const { return fmt::format("TopK[axis={}, largest={}]", axis, largest); }

Values TopK::launch(Executor& executor, const Operands& in) const {
  const Tensor& input = in[0];
  const int64_t along = resolve_axis("axis", axis, input.rank());
  const int64_t length = input.dim(along);
  in[1].expect_dims("K", {1});
  const int64_t k = executor.read_integer("K", in[1]);
  check(k >= 0 && k <= length, "'K' is {}, but the axis has {} elements", k, length);
  Dims dims = input.dims();
  dims[along] = k;
  if (volume(dims) == 0)
    return {executor.allocate(input.type, {dims}), executor.allocate(OPCERT_INT64, {dims})};
  if (length > kMaxRankedLength)
    refuse(OPCERT_UNSUPPORTED, "an axis of more than {} elements", kMaxRankedLength);

  const int64_t outer = volume(dims, 0, along);
  const int64_t inner = volume(dims, along + 1, input.rank());
  const auto transposed = [&](const Tensor& matrices) {
    return launch_transpose(executor, matrices, {0, 2, 1});
  };
  const Tensor values = executor.allocate(input.type, {{outer, inner, k}});
  const Tensor indices = executor.allocate(OPCERT_INT64, {values.dims()});
  executor.queue(TopKArguments{largest, transposed(input.reshaped({outer, length, inner})), values, indices});
  return {transposed(values).reshaped(dims), transposed(indices).reshaped(dims)};
}

}  // namespace npu
