#pragma once

#include <span>

#include "reference/accuracy/arithmetic.h"

namespace opcert {

// (x - mean) / sqrt(variance + epsilon) * scale + bias. The bound admits a variance taken in two passes, as a
// mean of squares or by Welford's method, and a port that folds all but x into one factor and one offset.
// An operand that may be flushed has to include zero, as a Number does.
class Standardization {
 public:
  // The sums are kept in `accumulator`, and all else up to the scaling is computed in `steps`.
  static Standardization of(std::span<const Bounded> x, Real epsilon, const Arithmetic& steps,
                            const FloatFormat& accumulator);
  // With a mean of 0, so that the variance is the mean of the squares.
  static Standardization about_zero(std::span<const Bounded> x, Real epsilon, const Arithmetic& steps);
  // With statistics that are given.
  Standardization(const Bounded& mean, const Bounded& variance, Real epsilon, const Arithmetic& steps);

  const Bounded& mean() const { return mean_; }
  const Bounded& variance() const { return variance_; }
  Bounded inverse_deviation() const;

  Bounded apply(const Arithmetic& output, const Bounded& x, const Bounded& scale, const Bounded& bias) const;

 private:
  const Arithmetic* steps_;
  Bounded mean_;
  Bounded variance_;
  Real mean_error_;
  // 1 / sqrt(variance + epsilon), and the most that a port may get for it: infinity if the root may be zero.
  Real inverse_;
  Real largest_inverse_;
};

}  // namespace opcert
