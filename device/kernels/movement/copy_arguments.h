#pragma once

#include <vector>

#include "device/runtime/tensor.h"

namespace npu {

struct CopyAxis {
  int64_t length = 1;
  int64_t source_step = 0;
  int64_t target_step = 0;
};

// Offsets and steps are in elements, and stay inside the tensors. These may be one tensor, if no element is
// both read and written.
struct StridedCopyArguments {
  static constexpr std::string_view kKernel = "StridedCopy";
  Tensor source;
  Tensor target;
  int64_t source_offset;
  int64_t target_offset;
  // As few as can be, each longer than 1, with target steps that are positive and descend.
  std::vector<CopyAxis> axes;
};

}  // namespace npu
