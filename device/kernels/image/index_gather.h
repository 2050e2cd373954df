#pragma once

#include <array>

#include "device/runtime/op.h"

namespace npu {

// For each output position along one axis, the input position that it copies, or kOutside.
using AxisIndices = std::vector<int64_t>;
inline constexpr int64_t kOutside = -1;

// The bytes of one element.
using FillValue = std::array<char, 16>;

inline AxisIndices identity_indices(int64_t length) { return axis_range(0, length); }

// Fills a non-empty output by looking each stored axis up in a table of its own.
void launch_index_gather(Executor& executor, const Tensor& input, const Tensor& output,
                         std::vector<AxisIndices> indices, const FillValue& fill = {});

struct IndexGatherArguments {
  static constexpr std::string_view kKernel = "IndexGather";
  Tensor input;
  Tensor output;
  // For the leading axes, at least one. The axes after them are copied whole, as blocks.
  std::vector<AxisIndices> indices;
  size_t block_bytes;
  FillValue fill;
};

}  // namespace npu
