#pragma once

#include "device/runtime/op.h"

namespace npu {

// Nearest-neighbour resizing of any axes. Inputs: data, and optional roi (double), scales and sizes.
// Whatever UpsampleNearest can express goes through its launcher.
struct ResizeNearest {
  // In the order of the attribute values that the plugin lists.
  enum class Mapping {
    half_pixel,
    pytorch_half_pixel,
    align_corners,
    asymmetric,
    crop,
    symmetric,
    half_pixel_for_nn
  };
  enum class Rounding { half_down, half_up, floor, ceil };
  enum class Aspect { stretch, not_larger, not_smaller };

  Mapping mapping = Mapping::asymmetric;
  Rounding rounding = Rounding::floor;
  Aspect aspect = Aspect::stretch;
  // Empty means all.
  Dims axes;
  float extrapolation_value = 0;
  // Upsample's rule: no scale below 1.
  bool only_enlarges = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
