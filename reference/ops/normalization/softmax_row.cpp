#include "reference/ops/normalization/softmax_row.h"

#include "reference/ops/normalization/groups.h"

namespace opcert {
namespace {

// A row whose largest number is less certain than this could give any result.
constexpr Real kHopelessDoubt = 64;

// Not by subtracting each term from the total, which would cancel.
std::vector<Real> sums_without_each(const std::vector<Real>& terms) {
  std::vector<Real> sums(terms.size());
  Real before = 0;
  Real after = 0;
  for (size_t i = 0, j = terms.size(); j-- > 0; ++i) {
    sums[i] += before;
    sums[j] += after;
    before += terms[i];
    after += terms[j];
  }
  return sums;
}

}  // namespace

SoftmaxRow::SoftmaxRow(const Arithmetic& arithmetic, std::vector<Bounded> x)
    : arithmetic_(&arithmetic), x_(std::move(x)) {
  Real least_largest = -kInfinity;
  Real most_largest = -kInfinity;
  bool in_doubt = false;
  for (const Bounded& number : x_) {
    largest_ = std::max(largest_, number.value);
    least_largest = std::max(least_largest, number.low);
    most_largest = std::max(most_largest, number.high);
    terms_ += number.high > -kInfinity ? 1 : 0;
    has_nan_ |= !number.has_numbers() && number.may_be_nan;
    open_ |= number.may_be_nan;
    in_doubt |= !number.is_point();
  }
  Real total = 0;
  for (const Bounded& number : x_) total += std::exp(number.value - largest_);
  log_total_ = std::log(total);
  open_ |= !std::isfinite(largest_) || !(most_largest - least_largest < kHopelessDoubt);
  if (open_) return;

  const Real size_of_largest = std::max(-least_largest, most_largest);
  shared_error_ =
      arithmetic.format().epsilon() * (12 + 2 * size_of_largest + 8 * std::log(static_cast<double>(terms_)) +
                                       3 * (most_largest - largest_)) +
      terms_ * arithmetic.accumulator().epsilon();
  if (in_doubt) sum_the_others();
}

void SoftmaxRow::sum_the_others() {
  for (const Bounded& number : x_) {
    least_of_others_.push_back(std::exp(number.low - largest_));
    most_of_others_.push_back(std::exp(number.high - largest_));
  }
  least_of_others_ = sums_without_each(least_of_others_);
  most_of_others_ = sums_without_each(most_of_others_);
}

// Before the result is rounded.
Bounded SoftmaxRow::logarithm(size_t i) const {
  const Real value = x_[i].value - largest_ - log_total_;
  if (has_nan_) return Bounded::exactly(kNaN);
  if (open_) return Bounded::anything(value);
  const auto end = [&](Real x, const std::vector<Real>& others, Real direction) {
    const Real shifted = x - largest_;
    if (shifted == -kInfinity) return shifted;
    const Real log_total = others.empty() ? log_total_ : std::log(std::exp(shifted) + others[i]);
    return shifted - log_total + direction * (shared_error_ - 3 * arithmetic_->format().epsilon() * shifted);
  };
  return {.value = value,
          .low = end(x_[i].low, most_of_others_, -1),
          .high = end(x_[i].high, least_of_others_, 1)};
}

Bounded SoftmaxRow::log_probability(size_t i) const {
  Bounded result = logarithm(i);
  if (open_ || result.high == -kInfinity) return result;
  const Real rounding = arithmetic_->format().ulp(std::isfinite(result.value) ? result.value : result.high);
  result.low -= rounding;
  result.high += rounding;
  // Near zero, the error is that of the logarithm of a sum near 1.
  result.term_size = 1;
  return arithmetic_->finish(result);
}

Bounded SoftmaxRow::probability(size_t i) const {
  const Bounded log = logarithm(i);
  const Real value = std::exp(log.value);
  if (has_nan_) return log;
  if (open_) return Bounded::anything(value);
  const Real rounding = arithmetic_->format().smallest_normal() + arithmetic_->format().ulp(value);
  return {.value = value,
          .low = std::exp(log.low) - rounding,
          .high = std::min(std::exp(log.high), value + 1) + rounding};
}

Expected map_softmax_rows(const Arithmetic& arithmetic, const Expected& x, const std::vector<int64_t>& axes,
                          Bounded (SoftmaxRow::*result)(size_t) const) {
  Expected y(x.type(), x.shape());
  for (const NormalizationGroup& group : normalization_groups(x.shape(), axes)) {
    const SoftmaxRow row(arithmetic, numbers_in_group(arithmetic, x, group));
    for (size_t i = 0; i < group.size(); ++i) y.set(group[i], (row.*result)(i));
  }
  return y;
}

}  // namespace opcert
