#pragma once

#include <optional>

#include "device/kernels/matrix/channels_last.h"
#include "device/kernels/pooling/window.h"
#include "device/runtime/op.h"

namespace npu {

// Inputs: an image [N, C, D1, ...], weights [M, C / groups, K1, ...], and perhaps a bias [M]. They have one
// type: float, double or int32. The image may have its channels last.
struct Conv {
  static constexpr bool kPacksWeights = true;
  static constexpr size_t kAddend = 3;
  Window window;
  int64_t groups = 1;
  // The rest is for fuse_convolutions() to set. An Add of input kAddend, which may have its channels last,
  // and then a Relu, give just what they would as ops of their own.
  bool adds = false;
  bool rectifies = false;
  // The result may have its channels last.
  bool channels_last = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Conv of int32 operands less their zero points, requantised.
// Inputs: those of Conv, and then x_scale, w_scale, y_scale and y_zero_point.
struct QuantizedConv {
  Conv conv;

  std::string describe() const { return "Quantized" + conv.describe(); }
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: a signal [N, C, L], float weights [C, 1, K], and perhaps a float bias [C] and the K - 1 values that
// came before the signal. Gives the sums in float, and the last K - 1 values as they are.
struct CausalConv {
  static constexpr bool kPacksWeights = true;

  std::string describe() const { return "CausalConv"; }
  Values launch(Executor& executor, const Operands& in) const;
};

// A view of a list with a value for each channel, which broadcasts to an image [N, C, D1, ...].
Tensor along_channels(const Tensor& list, const Tensor& image);

// The output is not empty. It and the image may have their channels last.
struct ConvArguments {
  static constexpr std::string_view kKernel = "Conv";
  WindowGeometry geometry;
  int64_t groups = 1;
  Tensor image;
  Tensor weights;
  std::optional<Tensor> bias;
  Tensor output;
  // It has the output's shape, and its channels last.
  std::optional<Tensor> addend;
  bool rectifies = false;

  bool is_depthwise() const { return groups > 1 && weights.dim(0) == groups && weights.dim(1) == 1; }
  // Of each sum.
  int64_t terms() const { return weights.size() / weights.dim(0); }
};

}  // namespace npu
