#pragma once

#include "device/runtime/op.h"

namespace npu {

// Inputs: features [N, C, H, W], and rois [K, 5] whose rows are batch index, x1, y1, x2, y2.
struct ROIAlign {
  float spatial_scale = 1;
  int64_t pooled_height = 1;
  int64_t pooled_width = 1;
  // 0 is adaptive.
  int64_t sample_num = 2;
  // 0: as given. 1: the end grows by one image pixel. 2 and 3: shifted by half a cell, no minimum size.
  int64_t roi_end_mode = 1;
  bool pool_max = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct RoiAlignArguments {
  static constexpr std::string_view kKernel = "ROIAlign";
  ROIAlign op;
  Tensor features;  // NC1HWC0, or the back end's feature format.
  Tensor rois;      // In the working type.
  Tensor output;    // NCHW
};

}  // namespace npu
