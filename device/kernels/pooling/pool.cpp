#include "device/kernels/pooling/pool.h"

#include <array>

#include "device/kernels/conversion/cast.h"

namespace npu {
namespace {

Tensor allocate_pooled(Executor& executor, const Tensor& x, const WindowGeometry& geometry) {
  return executor.allocate(computing_type({x.type}),
                           {geometry.each(&WindowAxis::windows, {x.dim(0), x.dim(1)})});
}

}  // namespace

std::string Pool::describe() const {
  constexpr std::array kPoolingNames{"max", "sum", "mean", "padded_mean"};
  return fmt::format("Pool[{}, {}]", kPoolingNames.at(static_cast<size_t>(pooling)), window.describe());
}

Tensor Pool::launch(Executor& executor, const Operands& in) const {
  const Tensor& x = in[0];
  const WindowGeometry geometry = place_windows(window, window.kernel, x.dims());
  const Tensor y = allocate_pooled(executor, x, geometry);
  if (y.size() > 0) executor.queue(PoolArguments{pooling, geometry, launch_cast(executor, x, y.type), y});
  return launch_cast(executor, y, x.type);
}

std::string MaxPoolWithIndices::describe() const {
  return fmt::format("MaxPoolWithIndices[{}, column_major={}]", window.describe(), column_major);
}

Values MaxPoolWithIndices::launch(Executor& executor, const Operands& in) const {
  const Tensor& x = in[0];
  const WindowGeometry geometry = place_windows(window, window.kernel, x.dims());
  const Tensor y = allocate_pooled(executor, x, geometry);
  const Tensor indices = executor.allocate(OPCERT_INT64, {y.dims()});
  if (y.size() > 0)
    executor.queue(
        MaxPoolWithIndicesArguments{geometry, column_major, launch_cast(executor, x, y.type), y, indices});
  return {launch_cast(executor, y, x.type), indices};
}

}  // namespace npu
