#pragma once

namespace npu {

// Keys' cubic convolution with the coefficient `a`, factored so that it is exactly 0 at whole distances.
inline double cubic_weight(double a, double distance) {
  if (distance < 1) return (distance - 1) * (((a + 2) * distance - 1) * distance - 1);
  return distance < 2 ? a * (distance - 1) * (distance - 2) * (distance - 2) : 0;
}

}  // namespace npu
