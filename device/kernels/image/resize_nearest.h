#pragma once

#include "device/kernels/image/resize_geometry.h"

namespace npu {

// Nearest-neighbour resizing of any axes. Its inputs are the geometry's.
// Whatever UpsampleNearest can express goes through its launcher.
struct ResizeNearest {
  // In the order of the attribute values that the plugin lists.
  enum class Rounding { half_down, half_up, floor, ceil };

  ResizeGeometry geometry;
  Rounding rounding = Rounding::floor;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
