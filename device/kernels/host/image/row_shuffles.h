#pragma once

#include "device/kernels/image/index_gather.h"

namespace npu {

// Sixteen bytes of an output row, picked from sixteen neighbouring bytes of the input row.
struct RowShuffle {
  uint32_t from;
  uint32_t to;
  std::array<uint8_t, 16> bytes;
};

// Shuffles that make a whole row, when done in order. None if shuffling cannot do it, or would not pay.
std::vector<RowShuffle> plan_row_shuffles(const AxisIndices& indices, size_t block_bytes,
                                          size_t input_row_bytes);

using RowShuffler = void (*)(std::span<const RowShuffle> shuffles, const uint8_t* in, uint8_t* out);
RowShuffler row_shuffler();

}  // namespace npu
