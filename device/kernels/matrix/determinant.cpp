#include "device/kernels/matrix/determinant.h"

namespace npu {

Tensor Determinant::launch(Executor& executor, const Operands& in) const {
  const Tensor& x = in[0];
  check(x.rank() >= 2 && x.dim(-2) == x.dim(-1), "input 'X' is {}, which holds no square matrices",
        dims_text(x.dims()));
  const Tensor output = executor.allocate(x.type, {Dims(x.dims().begin(), x.dims().end() - 2)});
  if (output.size() > 0) executor.queue(DeterminantArguments{x, output});
  return output;
}

}  // namespace npu
