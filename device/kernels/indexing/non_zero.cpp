#include "device/kernels/indexing/non_zero.h"

#include "device/kernels/indexing/gather.h"
#include "device/kernels/indexing/positions.h"

namespace npu {
namespace {

Tensor launch_find_non_zero(Executor& executor, const Tensor& input) {
  const Tensor positions = executor.allocate(OPCERT_INT64, {{input.size()}});
  const Tensor count = executor.allocate(OPCERT_INT64, {});
  executor.queue(FindNonZeroArguments{input, positions, count});
  return positions.rows(0, executor.read_integers(count)[0]);
}

}  // namespace

Tensor NonZero::launch(Executor& executor, const Operands& in) const {
  return launch_coordinates(executor, in[0].dims(), launch_find_non_zero(executor, in[0]));
}

std::string Compress::describe() const { return axis ? fmt::format("Compress[axis={}]", *axis) : "Compress"; }

Tensor Compress::launch(Executor& executor, const Operands& in) const {
  const Tensor& condition = in[1];
  check(in[0].rank() > 0, "input 'input' must have an axis");
  condition.expect_rank("condition", 1);
  const Tensor data = axis ? in[0] : in[0].flattened();
  const int64_t along = resolve_axis("axis", axis.value_or(0), data.rank());
  const Tensor positions = launch_find_non_zero(executor, condition);
  if (condition.size() > data.dim(along) && positions.size() > 0) {
    const int64_t last = executor.read_integers(positions.rows(positions.size() - 1, 1))[0];
    check(last < data.dim(along), "input 'condition' selects entry {} of {}", last, data.dim(along));
  }
  return launch_gather(executor, data, positions, along);
}

}  // namespace npu
