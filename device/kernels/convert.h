#pragma once

#include "device/runtime/graph.h"

// Changing a tensor's type or its storage format.
namespace npu {

// From int64 or a floating type, to float or double.
struct Cast {
  DataType to = OPCERT_FLOAT;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

Tensor launch_cast(Executor& executor, const Tensor& input, DataType to);

struct CastArguments {
  static constexpr std::string_view kKernel = "Cast";
  Tensor input;
  Tensor output;
};

// Stores an NCHW tensor as NC1HWC0. Its original layout stays.
Tensor launch_to_nc1hwc0(Executor& executor, const Tensor& input);

struct TransDataArguments {
  static constexpr std::string_view kKernel = "TransData";
  Tensor input;
  Tensor output;
};

}  // namespace npu
