#pragma once

#include <optional>

#include "device/runtime/op.h"

namespace npu {

inline constexpr TypeSet kUpsampleNearestTypes{OPCERT_FLOAT, OPCERT_FLOAT16, OPCERT_BFLOAT16, OPCERT_UINT8};

struct UpsampleNearest {
  // L, or H and W.
  Dims output_size;
  // Reciprocals: input cells per output cell. Unless one is positive, the lengths decide it.
  float scales_h = 0;
  float scales_w = 0;
  bool exact_mode = false;
  // How to read a plain input. Without it, rank 3 is NLC and rank 4 is NCHW.
  std::optional<Format> layout;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// The launcher. The input's original and storage formats must each be NLC, NCHW or NHWC; the output has
// the same two.
Tensor launch_upsample_nearest(Executor& executor, const Tensor& self, const Dims& output_size,
                               float scales_h, float scales_w, bool exact_mode);

}  // namespace npu
