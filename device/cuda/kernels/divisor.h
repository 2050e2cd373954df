#pragma once

#include <bit>

#include "device/cuda/kernels/thread.h"

namespace npu::cuda {

// Divides by multiplying with a rounded reciprocal, since a GPU has no instruction for integer division.
// It is exact for every dividend that is not negative.
struct Divisor {
  using Wide = __uint128_t;
  struct Result {
    int64_t quotient, remainder;
  };

  // The value is positive.
  static Divisor of(int64_t value) {
    const auto shift = static_cast<uint32_t>(std::bit_width(static_cast<uint64_t>(value - 1)));
    const Wide excess = (Wide{1} << shift) - value;
    return {value, static_cast<uint64_t>((excess << 64) / value) + 1, shift};
  }

  NPU_ANYWHERE Result divide(int64_t dividend) const {
    const auto n = static_cast<uint64_t>(dividend);
    const auto quotient =
        static_cast<int64_t>((static_cast<uint64_t>(Wide{n} * multiplier >> 64) + n) >> shift);
    return {quotient, dividend - quotient * value};
  }

  int64_t value;
  // The reciprocal is (2^64 + multiplier) / 2^(64 + shift).
  uint64_t multiplier;
  uint32_t shift;
};

}  // namespace npu::cuda
