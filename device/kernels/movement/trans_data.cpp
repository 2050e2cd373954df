#include "device/kernels/movement/trans_data.h"

#include "device/kernels/movement/strided_copy.h"

namespace npu {

Tensor launch_to_nc1hwc0(Executor& executor, const Tensor& input) {
  if (input.storage.format == Format::NC1HWC0) return input;
  check(input.rank() == 4 && input.storage.format == Format::NCHW, "only NCHW can be stored as NC1HWC0");
  const int64_t images = input.dim(0);
  const int64_t channels = input.dim(1);
  const int64_t lanes = lanes_per_block(input.type);
  const int64_t blocks = divide_up(channels, lanes);
  Tensor output = executor.allocate(input.type, input.original,
                                    {{images, blocks, input.dim(2), input.dim(3), lanes}, Format::NC1HWC0});

  // The axes of each box are image, block, pixel and lane.
  const int64_t area = input.dim(2) * input.dim(3);
  Strided source{input, 0, {channels * area, lanes * area, 1, area}};
  Strided target{output, 0, dense_steps({images, blocks, area, lanes})};
  launch_strided_copy(executor, {images, channels / lanes, area, lanes}, source, target);

  const int64_t used = channels % lanes;
  if (used == 0) return output;
  source.offset = target.offset = (channels - used) * area;
  const Strided zero{launch_zeros(executor, input.type, {}), 0, Dims(4)};
  launch_strided_copy(executor, {images, 1, area, lanes}, zero, target);
  launch_strided_copy(executor, {images, 1, area, used}, source, target);
  return output;
}

}  // namespace npu
