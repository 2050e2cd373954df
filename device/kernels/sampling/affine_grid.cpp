#include "device/kernels/sampling/affine_grid.h"

#include "device/kernels/conversion/cast.h"

namespace npu {

std::string AffineGrid::describe() const {
  return fmt::format("AffineGrid[align_corners={}]", align_corners);
}

Tensor AffineGrid::launch(Executor& executor, const Operands& in) const {
  const Tensor& theta = in[0];
  Dims dims = executor.read_list("size", in[1]);
  const int64_t rank = std::ssize(dims) - 2;
  check((rank == 2 || rank == 3) && dims[1] >= 0, "input 'size' is {}, but must be [N,C,H,W] or [N,C,D,H,W]",
        dims_text(dims));
  theta.expect_dims("theta", {dims[0], rank, rank + 1});

  dims.erase(dims.begin() + 1);
  dims.push_back(rank);
  const Tensor grid = executor.allocate(working_type(theta.type), {dims});
  if (grid.size() > 0)
    executor.queue(AffineGridArguments{align_corners, launch_cast(executor, theta, grid.type), grid});
  return launch_cast(executor, grid, theta.type);
}

}  // namespace npu
