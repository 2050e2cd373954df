#include "device/kernels/movement/filling.h"

#include <algorithm>

#include "device/kernels/movement/strided_copy.h"

namespace npu {

Tensor ConstantOfShape::launch(Executor& executor, const Operands& in) const {
  const Dims dims = executor.read_list("input", in[0]);
  for (const int64_t dim : dims) check(dim >= 0, "input 'input' has the entry {}", dim);
  return launch_expand(executor, in[1].reshaped({}), dims);
}

std::string EyeLike::describe() const { return fmt::format("EyeLike[diagonal={}]", diagonal); }

Tensor EyeLike::launch(Executor& executor, const Operands& in) const {
  in[0].expect_rank("input", 2);
  const int64_t rows = in[0].dim(0);
  const int64_t columns = in[0].dim(1);
  Tensor output = launch_zeros(executor, in[1].type, {rows, columns});
  const int64_t first_row = -std::clamp<int64_t>(diagonal, -rows, 0);
  const int64_t first_column = std::clamp<int64_t>(diagonal, 0, columns);
  launch_strided_copy(executor, {std::min(rows - first_row, columns - first_column)}, {in[1], 0, {0}},
                      {output, first_row * columns + first_column, {columns + 1}});
  return output;
}

std::string Trilu::describe() const { return fmt::format("Trilu[upper={}]", upper); }

Tensor Trilu::launch(Executor& executor, const Operands& in) const {
  const Tensor& data = in[0];
  check(data.rank() >= 2, "input 'input' has rank {}, so it holds no matrix", data.rank());
  if (in.has(1)) in[1].expect_rank("k", 0);
  const int64_t diagonal = in.has(1) ? executor.read_integer("k", in[1]) : 0;
  Tensor output = executor.allocate(data.type, {data.dims()});
  if (output.size() > 0)
    executor.queue(TriluArguments{data, output, upper, std::clamp(diagonal, -data.dim(-2), data.dim(-1))});
  return output;
}

}  // namespace npu
