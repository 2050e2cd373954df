#pragma once

#include "device/kernels/pooling/window.h"
#include "device/runtime/op.h"

// Ops that make one value of each window of an image [N, C, D1, ..., Dn]. All types but double are pooled in
// float.
namespace npu {

// `padded_mean` counts the padding among a window's elements, but not what ceil_mode adds beyond it.
enum class Pooling { max, sum, mean, padded_mean };

struct Pool {
  Pooling pooling{};
  Window window;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Also gives where in the whole input each maximum is: the first of equals, and -1 for a window of padding.
struct MaxPoolWithIndices {
  Window window;
  // Of the spatial axes.
  bool column_major = false;

  std::string describe() const;
  Values launch(Executor& executor, const Operands& in) const;
};

struct PoolArguments {
  static constexpr std::string_view kKernel = "Pool";
  Pooling pooling{};
  WindowGeometry geometry;
  Tensor input;
  Tensor output;
};

struct MaxPoolWithIndicesArguments {
  static constexpr std::string_view kKernel = "MaxPoolWithIndices";
  WindowGeometry geometry;
  bool column_major = false;
  Tensor input;
  Tensor output;
  Tensor indices;
};

}  // namespace npu
