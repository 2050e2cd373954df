#include "device/kernels/matrix/channels_last.h"

#include <algorithm>

#include "device/kernels/movement/strided_copy.h"

namespace npu {
namespace {

Layout channels_last_layout(Dims dims) {
  std::rotate(dims.begin() + 1, dims.begin() + 2, dims.end());
  return {std::move(dims), Format::NHWC};
}

}  // namespace

Tensor allocate_channels_last(Executor& executor, DataType type, const Dims& dims) {
  return executor.allocate(type, {dims}, channels_last_layout(dims));
}

Tensor launch_to_channels_last(Executor& executor, const Tensor& image) {
  if (has_channels_last(image)) return image;
  const Tensor moved =
      launch_transpose(executor, image, channels_last_layout(axis_range(0, image.rank())).dims);
  return {image.type, {image.dims()}, channels_last_layout(image.dims()), moved.memory};
}

Tensor launch_to_channels_first(Executor& executor, const Tensor& image) {
  if (!has_channels_last(image)) return image;
  Dims order = axis_range(0, image.rank());
  std::rotate(order.begin() + 1, order.end() - 1, order.end());
  const Layout stored{image.storage.dims};
  return launch_transpose(executor, {image.type, stored, stored, image.memory}, order);
}

}  // namespace npu
