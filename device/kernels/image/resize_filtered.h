#pragma once

#include "device/kernels/image/resize_geometry.h"

namespace npu {

struct ResizeFilter {
  // Otherwise linear.
  bool is_cubic = false;
  float cubic_coefficient = 0;
  // Otherwise a tap beyond the edge reads the pixel at the edge.
  bool excludes_outside = false;
  // Stretches the filter along the axes that shrink.
  bool antialias = false;
};

// Linear or cubic resizing of any axes, for real and complex numbers. Its inputs are the geometry's.
struct ResizeFiltered {
  ResizeGeometry geometry;
  ResizeFilter filter;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
