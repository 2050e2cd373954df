#include "reference/ops/reduction/ranking.h"

namespace opcert::reduction {
namespace {

// Below zero, and above every negative number of every type.
constexpr Real kNegativeZeroKey = -0x1p-2000L;

}  // namespace

Ranking::Ranking(const NumberSystem& system, std::vector<Bounded> lane, Extreme extreme, Tie tie)
    : system_(&system), elements_(std::move(lane)), tie_(tie) {
  keys_.reserve(elements_.size());
  for (int64_t i = 0; i < length(); ++i) {
    Bounded key = extreme == Extreme::largest ? value(i) : value(i).negated();
    may_hold_nan_ |= key.may_be_nan;
    if (key.may_flush_to_zero) key.include(Bounded::exactly(0));
    const bool may_be_negative_zero = key.low == 0 && (std::signbit(key.value) || key.high != 0);
    if (system.floats && may_be_negative_zero) key.low = kNegativeZeroKey;
    keys_.push_back(key);
  }
}

Bounded Ranking::value(int64_t i) const {
  return system_->floats ? system_->floats->finish(elements_[i]) : elements_[i];
}

bool Ranking::precedes(int64_t i, int64_t j) const {
  const Real x = keys_[i].value;
  const Real y = keys_[j].value;
  if (std::isnan(x) != std::isnan(y)) return std::isnan(x);
  return x > y || (!(x < y) && wins_tie(i, j));
}

bool Ranking::surely_precedes(int64_t i, int64_t j) const {
  const Bounded& x = elements_[i];
  const Bounded& y = elements_[j];
  const bool identical =
      x.is_point() && y.is_point() && x.value == y.value && std::signbit(x.value) == std::signbit(y.value);
  return keys_[i].low > keys_[j].high || ((identical || keys_[i].low == keys_[j].high) && wins_tie(i, j));
}

int64_t Ranking::stronger(int64_t i, int64_t j) const {
  return keys_[i].low > keys_[j].low || (keys_[i].low == keys_[j].low && wins_tie(i, j)) ? i : j;
}

std::vector<int64_t> Ranking::winners() const {
  int64_t chosen = 0;
  int64_t strongest = 0;
  for (int64_t i = 1; i < length(); ++i) {
    if (precedes(i, chosen)) chosen = i;
    strongest = stronger(i, strongest);
  }
  std::vector<int64_t> all{chosen};
  for (int64_t i = 0; i < length() && !may_hold_nan_; ++i) {
    if (i != chosen && !surely_precedes(strongest, i) && !surely_precedes(chosen, i)) all.push_back(i);
  }
  return all;
}

}  // namespace opcert::reduction
