#pragma once

#include "device/runtime/dims.h"

namespace npu {

// A dense tensor seen as [outer, length, inner], for a kernel that works along the middle axis.
struct AxisSplit {
  int64_t outer = 1;
  int64_t length = 1;
  int64_t inner = 1;
};

// The middle is made of the axes from `first` up to, and not including, `last`.
inline AxisSplit split_at_axes(const Dims& dims, int64_t first, int64_t last) {
  return {volume(dims, 0, first), volume(dims, first, last), volume(dims, last, std::ssize(dims))};
}

}  // namespace npu
