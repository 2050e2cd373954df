#pragma once

#include <hwy/base.h>

#include <cstring>
#include <limits>
#include <type_traits>

#include "device/kernels/host/host_kernel.h"

// Numbers of every type are ordered as signed integers of their own size, so that one sort serves them all.
namespace npu {

// Turns an element's bits into a key that is smaller if the element comes first. The two zeros have one key,
// and so have all NaNs, which are above infinity.
template <class Key>
struct KeyOrder {
  static constexpr Key kLowest = std::numeric_limits<Key>::min();
  static constexpr Key kHighest = std::numeric_limits<Key>::max();

  KeyOrder(DataType type, bool descending)
      : infinity(static_cast<Key>(type == OPCERT_FLOAT16    ? 0x7C00
                                  : type == OPCERT_BFLOAT16 ? 0x7F80
                                  : type == OPCERT_FLOAT    ? 0x7F80'0000
                                  : type == OPCERT_DOUBLE   ? 0x7FF0'0000'0000'0000
                                                            : 0)),
        flipped(static_cast<Key>((kUnsignedIntegers.has(type) ? kLowest : 0) ^ (descending ? -1 : 0))) {}

  bool is_floating() const { return infinity != 0; }

  Key key_at(const void* data, int64_t index) const {
    Key bits;
    std::memcpy(&bits, static_cast<const char*>(data) + index * sizeof(Key), sizeof(Key));
    if (is_floating()) {
      const auto magnitude = static_cast<Key>(bits & kHighest);
      bits = magnitude > infinity ? kHighest : static_cast<Key>(bits < 0 ? -magnitude : magnitude);
    }
    return static_cast<Key>(bits ^ flipped);
  }

  Key infinity;
  Key flipped;
};

// Calls `action` with the KeyOrder of a real or an integer type, or of bool.
template <class Action>
void with_key_order(DataType type, bool descending, const Action& action) {
  const size_t bytes = element_bytes(type);
  if (bytes == 1) return action(KeyOrder<int8_t>(type, descending));
  if (bytes == 2) return action(KeyOrder<int16_t>(type, descending));
  if (bytes == 4) return action(KeyOrder<int32_t>(type, descending));
  action(KeyOrder<int64_t>(type, descending));
}

// A key above its element's index, in one unsigned word. No two are equal, so any sort of them is stable.
template <class Key>
using Ranked = std::conditional_t<sizeof(Key) <= 4, uint64_t, hwy::uint128_t>;

template <class Key>
Ranked<Key> ranked(Key key, int64_t index) {
  constexpr uint64_t kSign = uint64_t{1} << 63;
  const auto wide_key = static_cast<uint64_t>(int64_t{key});
  if constexpr (sizeof(Key) <= 4) {
    return (wide_key << 32 ^ kSign) | static_cast<uint64_t>(index);
  } else {
    return {.lo = static_cast<uint64_t>(index), .hi = wide_key ^ kSign};
  }
}

inline int64_t ranked_index(uint64_t entry) { return static_cast<uint32_t>(entry); }
inline int64_t ranked_index(const hwy::uint128_t& entry) { return static_cast<int64_t>(entry.lo); }

}  // namespace npu
