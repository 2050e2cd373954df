#pragma once

#include "reference/ops/common/totals.h"

namespace opcert::reduction {

enum class Extreme { largest, smallest };
enum class Tie { first_wins, last_wins };

// The order of the elements of one lane, as far as every right port agrees on it. Ports may differ on -0
// against +0, on subnormals that they may flush, and on elements that carry an error.
class Ranking {
 public:
  Ranking(const NumberSystem& system, std::vector<Bounded> lane, Extreme extreme, Tie tie = Tie::first_wins);

  int64_t length() const { return std::ssize(elements_); }
  // Then ONNX says nothing about the order.
  bool may_hold_nan() const { return may_hold_nan_; }
  // What a port may return for the element.
  Bounded value(int64_t i) const;

  // The reference's own order, in which a NaN comes first.
  bool precedes(int64_t i, int64_t j) const;
  bool surely_precedes(int64_t i, int64_t j) const;
  // Of the two, the one that surely precedes more elements.
  int64_t stronger(int64_t i, int64_t j) const;

  // The reference's choice, and then every other element that a right port may put first. The lane is not
  // empty.
  std::vector<int64_t> winners() const;

 private:
  bool wins_tie(int64_t i, int64_t j) const { return tie_ == Tie::first_wins ? i < j : i > j; }

  const NumberSystem* system_;
  std::vector<Bounded> elements_;
  // What each element may compare as, negated if the smallest comes first.
  std::vector<Bounded> keys_;
  Tie tie_;
  bool may_hold_nan_ = false;
};

}  // namespace opcert::reduction
