#pragma once

#include <vector>

#include "reference/accuracy/arithmetic.h"
#include "reference/accuracy/expected.h"

namespace opcert {

// The softmax of K numbers whose largest is m. A port may miss the logarithm of each result by
//   L = ε·(12 + 3·(m - x) + 2·|m| + 8·ln K) + K·ε_accumulator,
// whether it divides by the sum or subtracts the sum's logarithm.
class SoftmaxRow {
 public:
  SoftmaxRow(const Arithmetic& arithmetic, std::vector<Bounded> x);

  Bounded log_probability(size_t i) const;
  Bounded probability(size_t i) const;
  // K. Minus infinity adds nothing to the sum, and does not count.
  int64_t terms() const { return terms_; }

 private:
  void sum_the_others();
  Bounded logarithm(size_t i) const;

  const Arithmetic* arithmetic_;
  std::vector<Bounded> x_;
  Real largest_ = -kInfinity;
  Real log_total_ = 0;
  // The part of L that is the same for every element.
  Real shared_error_ = 0;
  int64_t terms_ = 0;
  bool has_nan_ = false;
  bool open_ = false;
  // If the numbers are in doubt: the least and the most that all but each one add to the sum.
  std::vector<Real> least_of_others_;
  std::vector<Real> most_of_others_;
};

// Applies SoftmaxRow::probability or log_probability to each set of elements that differ only on `axes`.
Expected map_softmax_rows(const Arithmetic& arithmetic, const Expected& x, const std::vector<int64_t>& axes,
                          Bounded (SoftmaxRow::*result)(size_t) const);

}  // namespace opcert
