#pragma once

#include "device/kernels/sampling/grid_sample.h"

namespace npu {

// Neighbouring locations of one image's grid, at most SampleTaps::kTile of them.
struct GridTile {
  int64_t image = 0;
  int64_t first = 0;
  int64_t count = 0;
};

// The vectorised kernel. It takes the linear filter on a float image of two axes, with a float grid.
bool is_bilinear_grid(const GridSampleArguments& args);
void sample_bilinear_tile(const GridSampleArguments& args, const GridTile& tile);

}  // namespace npu
