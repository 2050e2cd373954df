#include "device/kernels/normalization/channel_window.h"

#include <algorithm>

namespace npu {

std::string ChannelWindowSquares::describe() const {
  return fmt::format("ChannelWindowSquares[size={}]", size);
}

Tensor ChannelWindowSquares::launch(Executor& executor, const Operands& in) const {
  const Tensor& x = in[0];
  x.expect_channel_axis("X");
  const Tensor output = executor.allocate(x.type, {x.dims()});
  if (output.size() == 0) return output;
  const AxisSplit split = split_at_axes(x.dims(), 1, 2);
  executor.queue(ChannelWindowArguments{std::min((size - 1) / 2, split.length),
                                        std::min(size / 2, split.length), split, x, output});
  return output;
}

}  // namespace npu
