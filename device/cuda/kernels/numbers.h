#pragma once

#ifdef __CUDACC__
#include <cuda_fp16.h>
#endif

#include "device/cuda/kernels/access.h"

// Between the type that an element is stored as, and the type that it is computed in.
namespace npu::cuda {

struct Float16 {
  uint16_t bits;
};

struct Bfloat16 {
  uint16_t bits;
};

template <class T>
using Working = std::conditional_t<std::is_same_v<T, double>, double, float>;

template <class T>
NPU_ANYWHERE Working<T> widen(T stored) {
  if constexpr (std::is_same_v<T, Float16>) {
#ifdef __CUDACC__
    return __half2float(__ushort_as_half(stored.bits));
#else
    return static_cast<float>(same_bits<_Float16>(stored));
#endif
  } else if constexpr (std::is_same_v<T, Bfloat16>) {
    return same_bits<float>(uint32_t{stored.bits} << 16);
  } else {
    return static_cast<Working<T>>(stored);
  }
}

// To a floating type: to the nearest, ties to even.
template <class T>
NPU_ANYWHERE T narrow(Working<T> value) {
  if constexpr (std::is_same_v<T, Float16>) {
#ifdef __CUDACC__
    return {__half_as_ushort(__float2half_rn(value))};
#else
    return same_bits<Float16>(static_cast<_Float16>(value));
#endif
  } else if constexpr (std::is_same_v<T, Bfloat16>) {
    const auto bits = same_bits<uint32_t>(value);
    const bool is_nan = (bits & 0x7FFFFFFF) > 0x7F800000;
    return {static_cast<uint16_t>(is_nan ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16)};
  } else {
    return value;
  }
}

}  // namespace npu::cuda
