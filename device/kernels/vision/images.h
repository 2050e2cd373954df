#pragma once

#include "device/kernels/reduction/reduce.h"

// The steps of the vision operators that depend on a shape. An image is HW, HWC or NHWC.
namespace npu {

enum class ImageAxis { height, width, channels };

// Gives its first input, if all have one shape within these ranks and are not empty.
struct CheckImages {
  int64_t lowest_rank = 1;
  int64_t highest_rank = 4;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// One output for each of 3 or 4 channels.
struct SplitChannels {
  int64_t channels = 3;

  std::string describe() const;
  Values launch(Executor& executor, const Operands& in) const;
};

// Joined channels must come to 3 or 4.
struct JoinImages {
  ImageAxis along{};

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

struct TransposeImage {
  Dims axes;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Clockwise, by 1 to 3 quarters.
struct RotateImage {
  int64_t quarters = 1;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// A sum, a mean, a max or a min, which drops the axis. There may be 4 channels at most.
struct ReduceImage {
  Reduction reduction{};
  ImageAxis along{};

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: an image, and how often to repeat each axis. Gives the list, if every length then fits 32 bits.
struct CheckMultiples {
  std::string describe() const { return "CheckMultiples"; }
  Tensor launch(Executor& executor, const Operands& in) const;
};

}  // namespace npu
