#include <algorithm>
#include <limits>

#include "device/kernels/host/image/row_shuffles.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/kernels/host/image/row_shuffles_simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace npu::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

void shuffle_row(std::span<const RowShuffle> shuffles, const uint8_t* in, uint8_t* out) {
  const hn::Full128<uint8_t> d;
#pragma GCC unroll 4
  for (const RowShuffle& shuffle : shuffles) {
    hn::StoreU(hn::TableLookupBytes(hn::LoadU(d, in + shuffle.from), hn::LoadU(d, shuffle.bytes.data())), d,
               out + shuffle.to);
  }
}

}  // namespace
}  // namespace npu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace npu {

HWY_EXPORT(shuffle_row);

RowShuffler row_shuffler() { return HWY_DYNAMIC_POINTER(shuffle_row); }

std::vector<RowShuffle> plan_row_shuffles(const AxisIndices& indices, size_t block_bytes,
                                          size_t input_row_bytes) {
  constexpr size_t kWidth = std::tuple_size_v<decltype(RowShuffle::bytes)>;
  const size_t row_bytes = indices.size() * block_bytes;
  const auto [shorter, longer] = std::minmax(row_bytes, input_row_bytes);
  const bool in_order = indices.front() != kOutside && std::ranges::is_sorted(indices);
  if (!in_order || block_bytes >= kWidth / 2 || shorter < kWidth ||
      longer > std::numeric_limits<uint32_t>::max())
    return {};
  std::vector<uint32_t> sources(row_bytes);
  for (size_t to = 0; const int64_t index : indices) {
    for (size_t byte = 0; byte < block_bytes; ++byte) sources[to++] = index * block_bytes + byte;
  }

  // Each shuffle settles as many bytes as its window reaches, and the next one overwrites the rest.
  std::vector<RowShuffle> shuffles;
  for (size_t settled = 0; settled < row_bytes;) {
    RowShuffle shuffle{.to = static_cast<uint32_t>(std::min(settled, row_bytes - kWidth))};
    shuffle.from = std::min(indices[shuffle.to / block_bytes] * block_bytes, input_row_bytes - kWidth);
    size_t reached = 0;
    for (; reached < kWidth && sources[shuffle.to + reached] - shuffle.from < kWidth; ++reached)
      shuffle.bytes[reached] = static_cast<uint8_t>(sources[shuffle.to + reached] - shuffle.from);
    if (shuffle.to + reached <= settled) return {};
    settled = shuffle.to + reached;
    shuffles.push_back(shuffle);
  }
  return shuffles;
}

}  // namespace npu
#endif
