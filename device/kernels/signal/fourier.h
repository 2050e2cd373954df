#pragma once

#include "device/runtime/op.h"

// The discrete Fourier transform, as products with small matrices of twiddle factors. The last axis of a
// signal holds a real number, or the two parts of a complex one. All tensors are float or double.
namespace npu {

// Bin k is the sum over n of x[n] * exp(sign * 2 pi i * k * n / length). It is not normalised.
struct FourierPlan {
  int64_t length = 1;
  // Only the first so many are computed.
  int64_t bins = 1;
  int sign = -1;
};

// From [rows, samples, 1 or 2] to [rows, bins, 2]. There is at least one row, and from 1 to `length` samples;
// the missing ones are zeros.
Tensor launch_fourier(Executor& executor, const Tensor& signals, const FourierPlan& plan);

// The output is [samples, parts, bins, 2]: what each part of each sample adds to each bin.
struct TwiddlesArguments {
  static constexpr std::string_view kKernel = "Twiddles";
  int64_t length;
  int sign;
  Tensor output;
};

// The output is [count, 2]: exp(sign * pi i * n^2 / length), for n from `first` on.
struct ChirpArguments {
  static constexpr std::string_view kKernel = "Chirp";
  int64_t length;
  int sign;
  int64_t first;
  Tensor output;
};

// Multiplies real or complex numbers by complex factors, which start again when they run out.
struct ComplexMultiplyArguments {
  static constexpr std::string_view kKernel = "ComplexMultiply";
  Tensor input;
  Tensor factors;
  Tensor output;
};

}  // namespace npu
