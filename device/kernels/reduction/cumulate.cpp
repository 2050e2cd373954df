#include "device/kernels/reduction/cumulate.h"

namespace npu {

std::string Cumulate::describe() const {
  return fmt::format("Cumulate[{}, exclusive={}, reverse={}]", multiplies ? "product" : "sum", exclusive,
                     reverse);
}

Tensor Cumulate::launch(Executor& executor, const Operands& in) const {
  const Tensor& x = in[0];
  in[1].expect_rank("axis", 0);
  const int64_t axis = resolve_axis("axis", executor.read_integer("axis", in[1]), x.rank());
  const Tensor output = executor.allocate(x.type, {x.dims()});
  if (output.size() == 0) return output;
  executor.queue(CumulateArguments{*this, split_at_axes(x.dims(), axis, axis + 1), x, output});
  return output;
}

}  // namespace npu
