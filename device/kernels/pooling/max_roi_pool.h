#pragma once

#include "device/runtime/op.h"

namespace npu {

// Inputs: features [N, C, H, W], and rois [K, 5] whose rows are batch index, x1, y1, x2, y2.
// The bins are Caffe's: corners are rounded to pixels, both ends count, and a bin outside the image gives 0.
struct MaxRoiPool {
  float spatial_scale = 1;
  int64_t pooled_height = 1;
  int64_t pooled_width = 1;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// The kernel refuses a batch index that is out of range.
struct MaxRoiPoolArguments {
  static constexpr std::string_view kKernel = "MaxRoiPool";
  float spatial_scale = 1;
  Tensor features;  // Float or double.
  Tensor rois;      // Double.
  Tensor output;
};

}  // namespace npu
