#pragma once

#include <optional>

#include "device/kernels/pooling/window.h"
#include "device/runtime/op.h"

namespace npu {

// Inputs, all float or all double: image, weights, offsets, and optionally a bias and a mask.
// It samples the image into columns, and multiplies those by the weights.
struct DeformConv {
  Window window;
  int64_t groups = 1;
  int64_t offset_groups = 1;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Samples linearly, with zeros around the image, at each tap of each window moved by its offset.
struct DeformIm2ColArguments {
  static constexpr std::string_view kKernel = "DeformIm2Col";
  WindowGeometry geometry;
  int64_t offset_groups = 1;
  Tensor image;                // [N, C, lengths...]
  Tensor offsets;              // [N, offset_groups * taps * axes, windows...]
  std::optional<Tensor> mask;  // [N, offset_groups * taps, windows...]
  Tensor columns;              // [N, C, taps, windows]
};

}  // namespace npu
