#pragma once

#include <optional>

#include "device/runtime/op.h"

namespace npu {

// Of any type but strings. Outputs: the distinct slices, where each first occurs, which of them each slice of
// the input is, and how often each occurs.
struct Unique {
  // Without one, the input is flattened.
  std::optional<int64_t> axis;
  // Otherwise in the order of their first occurrence.
  bool sorted = true;

  std::string describe() const;
  Values launch(Executor& executor, const Operands& in) const;
};

struct GroupRowsArguments {
  static constexpr std::string_view kKernel = "GroupRows";
  bool sorted;
  Tensor rows;  // [count, width]
  // These have an entry for each row, of which the first and the last use one for each group.
  Tensor first_rows;
  Tensor group_of_row;
  Tensor group_sizes;
  Tensor group_count;
};

}  // namespace npu
