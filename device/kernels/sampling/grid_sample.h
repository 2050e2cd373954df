#pragma once

#include "device/kernels/sampling/sampler.h"
#include "device/runtime/op.h"

namespace npu {

// Inputs: an image [N, C, D1, ..., Dr], and a grid [N, O1, ..., Or, r] of locations from -1 to 1, each of
// which lists the last axis first. The nearest filter takes any type, and the others any number.
struct GridSample {
  Sampler sampler;
  // Whether r must be 2.
  bool only_planar = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct GridSampleArguments {
  static constexpr std::string_view kKernel = "GridSample";
  Sampler sampler;
  Tensor image;  // Unless the filter is nearest: float, double or complex.
  Tensor grid;   // Float or double.
  Tensor output;
};

}  // namespace npu
