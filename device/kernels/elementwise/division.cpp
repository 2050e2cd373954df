#include "device/kernels/elementwise/division.h"

#include "device/runtime/refusal.h"

namespace npu {

DataType promoted_type(DataType a, DataType b) { return element_bytes(a) >= element_bytes(b) ? a : b; }

std::string Divide::describe() const { return fmt::format("Divide[scale={}]", scale); }

Tensor Divide::launch(Executor& executor, const Operands& in) const {
  expect_same_dims(in[0].dims(), in[1].dims());
  check(in[0].rank() >= 1 && in[0].rank() <= 4, "rank {} is outside 1 to 4", in[0].rank());
  Tensor output = executor.allocate(promoted_type(in[0].type, in[1].type), in[0].original);
  if (output.size() > 0) executor.queue(DivideArguments{in[0], in[1], output, scale});
  return output;
}

}  // namespace npu
