#pragma once

#include <array>

#include "device/runtime/op.h"

// The ops that make tables of weights. Their outputs are double.
namespace npu {

// Input: the size. At an angle t the window is a[0] - a[1] cos t + a[2] cos 2t, over the sum of the three.
struct CosineWindow {
  std::array<int, 3> coefficients{};
  bool periodic = true;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: the number of bands, the transform's length, the sample rate, and two edges in hertz as doubles.
struct MelWeights {
  std::string describe() const { return "MelWeights"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct CosineWindowArguments {
  static constexpr std::string_view kKernel = "CosineWindow";
  CosineWindow op;
  Tensor output;
};

struct MelWeightsArguments {
  static constexpr std::string_view kKernel = "MelWeights";
  int64_t dft_length;
  int64_t sample_rate;
  double lower_hertz;
  double upper_hertz;
  Tensor output;  // [bins, bands]
};

}  // namespace npu
