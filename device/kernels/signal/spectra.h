#pragma once

#include "device/runtime/op.h"

// The ops that give spectra, of float or double signals whose last axis is 1 (real) or 2 (complex).
namespace npu {

// Inputs: the signals, an optional length, and the axis.
struct Dft {
  bool inverse = false;
  bool onesided = false;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Inputs: signals [batch, length, 1 or 2], the step between frames, and optionally a window and a frame
// length.
struct Stft {
  bool onesided = true;

  std::string describe() const;
  Tensor launch(Executor& executor, const Operands& in) const;
};

// Weights the bins of one-sided spectra [rows, bins, 2] so that the real part of their inverse transform is
// the signal: a bin counts twice, for its mirror image too, unless it is its own, and then it is real.
struct FoldSpectrumArguments {
  static constexpr std::string_view kKernel = "FoldSpectrum";
  int64_t length;
  Tensor input;
  Tensor output;
};

}  // namespace npu
