#pragma once

#include "device/cuda/kernels/numbers.h"
#include "device/cuda/kernels/walk.h"

// A thread makes one pack of the output.
namespace npu::cuda {

// Integers of up to 16 bits divide faster as floats. With a half added, the quotient is at least 2^-17 of
// itself away from a whole number, so it truncates alike after the GPU's quick division, which errs by 2 ulp.
NPU_ANYWHERE int32_t short_quotient(int32_t a, int32_t b) {
  const float dividend = static_cast<float>(a) + (a < 0 ? -0.5F : 0.5F);
#ifdef __CUDA_ARCH__
  return static_cast<int32_t>(__fdividef(dividend, static_cast<float>(b)));
#else
  return static_cast<int32_t>(dividend / static_cast<float>(b));
#endif
}

// Integers truncate. What ONNX leaves open is as on the CPU: 0 for a zero divisor, and overflow wraps.
template <class T>
NPU_ANYWHERE T quotient(T a, T b) {
  if constexpr (!std::is_integral_v<T>) {
    return narrow<T>(widen(a) / widen(b));
  } else if constexpr (sizeof(T) <= 2) {
    return b == 0 ? T{0} : static_cast<T>(short_quotient(a, b));
  } else {
    if (std::is_signed_v<T> && b == static_cast<T>(-1))
      return static_cast<T>(0 - static_cast<Word<sizeof(T)>>(a));
    return b == 0 ? T{0} : a / b;
  }
}

template <class T>
struct DivKernel {
  const T* a;
  const T* b;
  T* output;
  int64_t elements;
  StridedWalk a_walk;
  StridedWalk b_walk;

  NPU_ANYWHERE void operator()(Thread thread) const {
    const Share share = share_of<T>(thread.in_grid(), elements);
    if (share.count == 0) return;
    const Pack<T> dividends = load_share(a, a_walk, share);
    const Pack<T> divisors = load_share(b, b_walk, share);
    Pack<T> results;
    NPU_UNROLL
    for (int i = 0; i < kLanesOf<T>; ++i) results.at[i] = quotient(dividends.at[i], divisors.at[i]);
    store_lanes(output + share.first, results, share.count);
  }
};

// The vision op, on uint8_t, Float16 and float.
template <class A, class B>
struct DivideKernel {
  using Result = std::conditional_t<(sizeof(A) > sizeof(B)), A, B>;
  static constexpr int kLanes = kLanesOf<Result>;

  const A* a;
  const B* b;
  Result* output;
  int64_t elements;
  float scale;

  NPU_ANYWHERE void operator()(Thread thread) const {
    const Share share = share_of<Result>(thread.in_grid(), elements);
    if (share.count == 0) return;
    const auto dividends = load_lanes<kLanes>(a + share.first, share.count);
    const auto divisors = load_lanes<kLanes>(b + share.first, share.count);
    Pack<Result> results;
    NPU_UNROLL
    for (int i = 0; i < kLanes; ++i) results.at[i] = scaled(widen(dividends.at[i]), widen(divisors.at[i]));
    store_lanes(output + share.first, results, share.count);
  }

  static NPU_ANYWHERE float as_float16(float value) { return widen(narrow<Float16>(value)); }

  // The order and the precision of the steps are part of the definition.
  NPU_ANYWHERE Result scaled(float dividend, float divisor) const {
    if constexpr (sizeof(Result) == 1) {
      const float rounded = as_float16(dividend * scale / divisor);
      return static_cast<uint8_t>(rounded > 0 ? lesser(rounded, 255.0F) : 0.0F);
    } else if constexpr (sizeof(A) == 2 && sizeof(B) <= 2) {
      return narrow<Result>(as_float16(dividend * as_float16(scale)) / divisor);
    } else if constexpr (sizeof(B) == 2 * sizeof(A)) {
      return narrow<Result>(dividend * (scale / divisor));
    } else {
      return dividend * scale / divisor;
    }
  }
};

}  // namespace npu::cuda
