#include "device/kernels/host/image/row_shuffles.h"

#include <algorithm>

namespace npu {

std::vector<RowShuffle> plan_row_shuffles(const AxisIndices& indices, size_t block_bytes,
                                          size_t input_row_bytes) {
  constexpr size_t kWidth = std::tuple_size_v<decltype(RowShuffle::bytes)>;
  const size_t row_bytes = indices.size() * block_bytes;
  const bool in_order = indices.front() != kOutside && std::ranges::is_sorted(indices);
  if (!in_order || block_bytes >= kWidth / 2 || row_bytes < kWidth || input_row_bytes < kWidth) return {};
  const auto source_byte = [&](size_t byte) {
    return indices[byte / block_bytes] * block_bytes + byte % block_bytes;
  };

  // Each shuffle settles as many bytes as its window reaches, and the next one overwrites the rest.
  std::vector<RowShuffle> shuffles;
  for (size_t settled = 0; settled < row_bytes;) {
    RowShuffle shuffle{.to = std::min(settled, row_bytes - kWidth)};
    shuffle.from = std::min(indices[shuffle.to / block_bytes] * block_bytes, input_row_bytes - kWidth);
    size_t reached = 0;
    for (; reached < kWidth && source_byte(shuffle.to + reached) - shuffle.from < kWidth; ++reached) {
      shuffle.bytes[reached] = static_cast<uint8_t>(source_byte(shuffle.to + reached) - shuffle.from);
    }
    if (shuffle.to + reached <= settled) return {};
    settled = shuffle.to + reached;
    shuffles.push_back(shuffle);
  }
  return shuffles;
}

}  // namespace npu
