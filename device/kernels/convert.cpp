#include "device/kernels/convert.h"

#include "device/runtime/refusal.h"

namespace npu {

std::string Cast::describe() const { return fmt::format("Cast[to={}]", type_name(to)); }

Tensor Cast::launch(Executor& executor, const Operands& in) const { return launch_cast(executor, in[0], to); }

Tensor launch_cast(Executor& executor, const Tensor& input, DataType to) {
  if (input.type == to) return input;
  Tensor output = executor.allocate(to, input.original, input.storage);
  if (output.size() > 0) executor.queue(CastArguments{input, output});
  return output;
}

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
