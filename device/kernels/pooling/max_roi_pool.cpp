#include "device/kernels/pooling/max_roi_pool.h"

#include "device/kernels/conversion/cast.h"

namespace npu {

std::string MaxRoiPool::describe() const {
  return fmt::format("MaxRoiPool[spatial_scale={}, pooled={}x{}]", spatial_scale, pooled_height,
                     pooled_width);
}

Tensor MaxRoiPool::launch(Executor& executor, const Operands& in) const {
  const Tensor& features = in[0];
  const Tensor& rois = in[1];
  features.expect_rank("X", 4);
  rois.expect_rank("rois", 2);
  rois.expect_dims("rois", {rois.dim(0), 5});
  const Tensor output = executor.allocate(working_type(features.type),
                                          {{rois.dim(0), features.dim(1), pooled_height, pooled_width}});
  if (output.size() > 0) {
    executor.queue(MaxRoiPoolArguments{spatial_scale, launch_cast(executor, features, output.type),
                                       launch_cast(executor, rois, OPCERT_DOUBLE), output});
  }
  return launch_cast(executor, output, features.type);
}

}  // namespace npu
