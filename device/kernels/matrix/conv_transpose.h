#pragma once

#include <optional>

#include "device/kernels/pooling/window.h"
#include "device/runtime/op.h"

namespace npu {

// Inputs: an image [N, C, D1, ...], weights [C, M / groups, K1, ...], and perhaps a bias [M], all float or
// all double. A matrix product gives each pixel's share of the output, and Col2Im adds the shares up.
struct ConvTranspose {
  Window window;
  int64_t groups = 1;
  std::optional<Dims> output_padding;
  // It overrides the window's pads.
  std::optional<Dims> output_shape;
  // Whether an output padding must be below the stride or the dilation.
  bool limits_output_padding = true;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
