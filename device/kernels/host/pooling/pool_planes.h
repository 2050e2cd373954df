#pragma once

#include "device/kernels/host/host_kernel.h"
#include "device/kernels/pooling/pool.h"

namespace npu {

// What one axis contributes to the divisor of a mean.
inline int64_t counted_taps(Pooling pooling, const WindowAxis& axis, int64_t window) {
  if (pooling == Pooling::mean) return axis.taps_inside(window).size();
  return pooling == Pooling::padded_mean ? axis.padded_taps(window).size() : 1;
}

// The vectorised kernel. It takes float images of one or two axes whose padding is of a size to be stored.
bool can_pool_planes(const PoolArguments& args);
void pool_planes(const PoolArguments& args, Threads& threads);

}  // namespace npu
