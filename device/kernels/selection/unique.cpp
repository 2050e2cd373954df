#include "device/kernels/selection/unique.h"

#include "device/kernels/indexing/gather.h"
#include "device/kernels/movement/strided_copy.h"

namespace npu {

std::string Unique::describe() const {
  return fmt::format("Unique[{}sorted={}]", axis ? fmt::format("axis={}, ", *axis) : "", sorted);
}

Values Unique::launch(Executor& executor, const Operands& in) const {
  const Tensor input = axis ? in[0] : in[0].flattened();
  const int64_t along = resolve_axis("axis", axis.value_or(0), input.rank());
  const auto [outer, count, inner] = split_at_axes(input.dims(), along, along + 1);
  const Tensor first_rows = executor.allocate(OPCERT_INT64, {{count}});
  const Tensor group_of_row = executor.allocate(OPCERT_INT64, {{count}});
  const Tensor group_sizes = executor.allocate(OPCERT_INT64, {{count}});
  if (count == 0) return {input, first_rows, group_of_row, group_sizes};

  const Tensor rows = launch_transpose(executor, input.reshaped({outer, count, inner}), {1, 0, 2});
  const Tensor group_count = executor.allocate(OPCERT_INT64, {});
  executor.queue(GroupRowsArguments{sorted, rows.reshaped({count, outer * inner}), first_rows, group_of_row,
                                    group_sizes, group_count});
  const int64_t groups = executor.read_integers(group_count)[0];
  const Tensor firsts = first_rows.rows(0, groups);
  return {launch_gather(executor, input, firsts, along), firsts, group_of_row, group_sizes.rows(0, groups)};
}

}  // namespace npu
