#pragma once

#include "device/kernels/host/host_kernel.h"

namespace npu {

[[noreturn]] inline void refuse_index(int64_t index, int64_t length) {
  refuse(OPCERT_INVALID, "input 'indices': {} is out of range for an axis of {}", index, length);
}

// Counts a negative index from the back, and refuses one that is out of range.
inline int64_t resolve_index(int64_t index, int64_t length) {
  const int64_t position = index < 0 ? index + length : index;
  if (static_cast<uint64_t>(position) >= static_cast<uint64_t>(length)) refuse_index(index, length);
  return position;
}

// Calls `action` with a pointer to the elements, which are int32 or int64.
template <class Action>
void with_indices(const Tensor& indices, const Action& action) {
  if (indices.type == OPCERT_INT32) return action(elements<const int32_t>(indices));
  if (indices.type == OPCERT_INT64) return action(elements<const int64_t>(indices));
  refuse_type(indices.type);
}

// Calls `action` with the size of a block in bytes. Those of one element are constants, for which memcpy is
// a single move.
template <class Action>
void with_block_size(size_t bytes, const Action& action) {
  if (bytes == 1) return action(std::integral_constant<size_t, 1>{});
  if (bytes == 2) return action(std::integral_constant<size_t, 2>{});
  if (bytes == 4) return action(std::integral_constant<size_t, 4>{});
  if (bytes == 8) return action(std::integral_constant<size_t, 8>{});
  action(bytes);
}

}  // namespace npu
