#pragma once

#include "device/cuda/kernels/numbers.h"

namespace npu::cuda {

// For boxes, batch indices and regions, which are few: a thread converts one element. To is float or double.
template <class From, class To>
struct CastKernel {
  const From* input;
  To* output;
  int64_t elements;

  NPU_ANYWHERE void operator()(Thread thread) const {
    const int64_t i = thread.in_grid();
    if (i >= elements) return;
    if constexpr (std::is_integral_v<From>) {
      store(output + i, static_cast<To>(load(input + i)));
    } else {
      store(output + i, static_cast<To>(widen(load(input + i))));
    }
  }
};

}  // namespace npu::cuda
