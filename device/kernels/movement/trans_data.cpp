#include "device/kernels/movement/trans_data.h"

namespace npu {

Tensor launch_to_nc1hwc0(Executor& executor, const Tensor& input) {
  if (input.storage.format == Format::NC1HWC0) return input;
  check(input.rank() == 4 && input.storage.format == Format::NCHW, "only NCHW can be stored as NC1HWC0");
  const Dims& nchw = input.dims();
  const int64_t lanes = lanes_per_block(input.type);
  const Dims blocked{nchw[0], (nchw[1] + lanes - 1) / lanes, nchw[2], nchw[3], lanes};
  Tensor output = executor.allocate(input.type, input.original, {blocked, Format::NC1HWC0});
  if (output.size() > 0) executor.queue(TransDataArguments{input, output});
  return output;
}

}  // namespace npu
