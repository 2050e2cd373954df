#pragma once

#include "reference/accuracy/arithmetic.h"

namespace opcert {

// A weighted sum of a few pixels, whose weights add up to one.
struct Sample {
  Real value = 0;
  int taps = 0;
  // The largest magnitude among the pixels that a port may read for it.
  Real largest = 0;
  // How far it may move because its position, or a pixel, is uncertain.
  Real drift = 0;
  // Every weight is a whole multiple of the first, and every pixel of the second.
  Real weight_quantum = 1;
  Real pixel_quantum = kInfinity;
};

// The mean of samples, bounded for any order of summation, with or without fused multiply-add.
class MeanOfSamples {
 public:
  explicit MeanOfSamples(const Arithmetic& arithmetic) : arithmetic_(arithmetic) {}

  void add(const Sample& sample);

  // Samples that were not added count as zero.
  Bounded over(int64_t count) const;

 private:
  bool is_exact_by_construction(Real count) const;

  const Arithmetic& arithmetic_;
  Sample total_;
};

}  // namespace opcert
