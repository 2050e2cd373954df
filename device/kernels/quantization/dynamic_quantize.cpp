#include "device/kernels/quantization/dynamic_quantize.h"

#include "device/kernels/elementwise/elementwise.h"
#include "device/kernels/quantization/quantize.h"
#include "device/kernels/reduction/reduce.h"

namespace npu {

Values DynamicQuantize::launch(Executor& executor, const Operands& in) const {
  const Tensor& x = in[0];
  const Tensor zero = launch_scalar(executor, OPCERT_FLOAT, 0);
  const auto end_of_range = [&](Reduction reduction, BinaryFunction with_zero) {
    const Tensor extreme = launch_reduce(executor, reduction, x.flattened(), {0});
    return launch_binary(executor, with_zero, extreme.reshaped({}), zero);
  };
  const Tensor lowest = end_of_range(Reduction::min, BinaryFunction::min);
  const Tensor highest = end_of_range(Reduction::max, BinaryFunction::max);
  const Tensor width = launch_binary(executor, BinaryFunction::sub, highest, lowest);
  const Tensor scale =
      launch_binary(executor, BinaryFunction::div, width, launch_scalar(executor, OPCERT_FLOAT, 255));
  const Tensor below_zero = launch_binary(executor, BinaryFunction::sub, zero, lowest);
  const Tensor zero_point =
      launch_quantize(executor, below_zero, scale, launch_scalar(executor, OPCERT_UINT8, 0));
  return {launch_quantize(executor, x, scale, zero_point), scale, zero_point};
}

}  // namespace npu
