#pragma once

#include "device/runtime/op.h"

namespace npu {

// Inputs: matrices [N, r, r + 1] for an r of 2 or 3, and the shape [N, C, D1, ..., Dr] of an image.
// Gives the grid [N, D1, ..., Dr, r] of its pixels' positions, transformed.
struct AffineGrid {
  bool align_corners = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct AffineGridArguments {
  static constexpr std::string_view kKernel = "AffineGrid";
  bool align_corners = false;
  Tensor theta;
  Tensor grid;
};

}  // namespace npu
