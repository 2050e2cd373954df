#pragma once

#include "device/kernels/pooling/window.h"
#include "device/runtime/op.h"

namespace npu {

// Inputs: the columns, the image's spatial shape, and the block's.
struct Col2Im {
  Window window;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Adds each element of columns [N, C * taps, windows] to its pixel of an image [N, C, lengths...], and drops
// those that fall outside it. The 16-bit floats are added in float. Bools are or-ed, and a string replaces
// another.
Tensor launch_col2im(Executor& executor, const Tensor& columns, const WindowGeometry& geometry);

struct Col2ImArguments {
  static constexpr std::string_view kKernel = "Col2Im";
  WindowGeometry geometry;
  Tensor columns;
  Tensor image;
};

}  // namespace npu
