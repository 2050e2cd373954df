#include "reference/accuracy/sum.h"

#include <gtest/gtest.h>

#include <functional>
#include <random>
#include <span>

namespace opcert {
namespace {

using enum ElementType;

const Profile kNoProfile;
const Profile kNoFlushing{.general = {.flush_to_zero = false}};
const Profile kFloatAccumulator{.general = {.accumulator = Precision::float32}};
const Profile kTruncating{.general = {.output_rounding = Rounding::toward_zero}};
const Profile kTf32{.by_type = {{float32, {.multiplier_inputs = Precision::tf32}}}};

using Terms = std::span<const std::pair<Real, Real>>;
using Kernel = std::function<Real(Terms, const FloatFormat&)>;

Real sequential(Terms terms, const FloatFormat& format) {
  Real sum = 0;
  for (const auto& [a, b] : terms) sum = format.round(sum + format.round(a * b));
  return sum;
}

Real fused(Terms terms, const FloatFormat& format) {
  Real sum = 0;
  for (const auto& [a, b] : terms) sum = format.round(sum + a * b);
  return sum;
}

Real pairwise(Terms terms, const FloatFormat& format) {
  if (terms.size() < 2) return sequential(terms, format);
  const size_t half = terms.size() / 2;
  return format.round(pairwise(terms.first(half), format) + pairwise(terms.subspan(half), format));
}

Real truncating(Terms terms, const FloatFormat& format) {
  Real sum = 0;
  for (const auto& [a, b] : terms)
    sum = format.round(sum + format.round(a * b, Rounding::toward_zero), Rounding::toward_zero);
  return sum;
}

Real flushing(Terms terms, const FloatFormat& format) {
  const auto flush = [&](Real x) { return std::fabs(x) < format.smallest_normal() ? 0 : format.round(x); };
  Real sum = 0;
  for (const auto& [a, b] : terms) sum = flush(sum + flush(flush(a) * flush(b)));
  return sum;
}

Real in_float(Terms terms, const FloatFormat& format) {
  return format.round(fused(terms, float_format(float32)));
}

Real in_float_then_truncated(Terms terms, const FloatFormat& format) {
  return format.round(fused(terms, float_format(float32)), Rounding::toward_zero);
}

Real in_tf32(Terms terms, const FloatFormat& format) {
  const auto cut = [](Real x) { return float_format(Precision::tf32).round(x, Rounding::toward_zero); };
  Real sum = 0;
  for (const auto& [a, b] : terms) sum = format.round(sum + cut(a) * cut(b));
  return sum;
}

Real dropping_a_term(Terms terms, const FloatFormat& format) { return sequential(terms.subspan(1), format); }

// Each turns a uniform number in [-1, 1) into an operand.
using Data = Real (*)(Real, const FloatFormat&);
Real either_sign(Real x, const FloatFormat&) { return x; }
Real positive(Real x, const FloatFormat&) { return std::fabs(x); }
Real underflowing(Real x, const FloatFormat& format) { return 3 * x * std::sqrt(format.smallest_normal()); }
Real plus_or_minus_one(Real x, const FloatFormat&) { return x < 0 ? -1 : 1; }

Bounded bound_of(Terms terms, const Arithmetic& arithmetic) {
  Sum sum(arithmetic);
  for (const auto& [a, b] : terms) sum.add_product(Bounded::exactly(a), Bounded::exactly(b));
  return sum.total();
}

// Of 100 random dot products.
int rejected(const Kernel& kernel, const Profile& profile, ElementType type, size_t length, Data data) {
  const Arithmetic arithmetic(profile, type);
  const FloatFormat& format = arithmetic.format();
  std::mt19937_64 random(length);
  const auto draw = [&] { return format.round(data(random() * 0x1p-63L - 1, format)); };
  int count = 0;
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<std::pair<Real, Real>> terms(length);
    for (auto& term : terms) term = {draw(), draw()};
    if (!bound_of(terms, arithmetic).accepts(kernel(terms, format), format)) ++count;
  }
  return count;
}

void expect_accepted(const Kernel& kernel, const Profile& profile, ElementType type) {
  for (const size_t length : {1, 2, 5, 64}) {
    for (const Data data : {either_sign, positive, underflowing, plus_or_minus_one})
      EXPECT_EQ(rejected(kernel, profile, type, length, data), 0)
          << name_of(type) << ", " << length << " terms";
  }
}

TEST(Sum, AcceptsEveryOrderAndRounding) {
  for (const ElementType type : {bfloat16, float16, float32, float64}) {
    for (const auto kernel : {sequential, fused, pairwise, truncating})
      expect_accepted(kernel, kNoFlushing, type);
    expect_accepted(flushing, kNoProfile, type);
  }
}

TEST(Sum, AcceptsWhatIsDeclared) {
  expect_accepted(in_float, kNoProfile, float16);
  expect_accepted(in_float, kFloatAccumulator, float16);
  expect_accepted(in_float, kFloatAccumulator, bfloat16);
  expect_accepted(truncating, kTruncating, float16);
  expect_accepted(in_tf32, kTf32, float32);
  const Profile both{
      .general = {.accumulator = Precision::float32, .output_rounding = Rounding::toward_zero}};
  expect_accepted(in_float_then_truncated, both, float16);
}

TEST(Sum, RejectsWhatIsNotDeclared) {
  EXPECT_GT(rejected(in_tf32, kNoProfile, float32, 4, either_sign), 95);
  EXPECT_GT(rejected(in_float, kNoProfile, float64, 64, either_sign), 95);
  EXPECT_GT(rejected(sequential, kFloatAccumulator, float16, 64, either_sign), 50);
  EXPECT_GT(rejected(in_float_then_truncated, kFloatAccumulator, float16, 4, either_sign), 30);
  EXPECT_GT(rejected(flushing, kNoFlushing, float32, 4, underflowing), 50);
}

TEST(Sum, FindsADroppedTermAtAnyLengthOnlyOnExactData) {
  EXPECT_GT(rejected(dropping_a_term, kNoProfile, float32, 64, either_sign), 95);
  EXPECT_EQ(rejected(dropping_a_term, kNoProfile, float16, 2048, either_sign), 0);
  EXPECT_EQ(rejected(dropping_a_term, kNoProfile, float16, 2048, plus_or_minus_one), 100);
}

Sum sum_of(const Arithmetic& arithmetic, const std::vector<Real>& terms) {
  Sum sum(arithmetic);
  for (const Real term : terms) sum.add(Bounded::exactly(term));
  return sum;
}

TEST(Sum, IsExactOnlyWhereNoOrderCanRound) {
  const Arithmetic half(kNoProfile, float16);
  EXPECT_TRUE(sum_of(half, {2047, 1}).total().is_point());
  EXPECT_FALSE(sum_of(half, {2048, 1, -1}).total().is_point());
  EXPECT_TRUE(sum_of(half, {3, 2}).times(0.25L).is_point());
  EXPECT_FALSE(sum_of(half, {3, 3}).times(1 / 3.0L).is_point());
  EXPECT_FALSE(sum_of(half, {0x1p-14L, 0x1p-14L}).times(0.5L).is_point());
  EXPECT_TRUE(sum_of(half, {}).total().is_point());
}

TEST(Sum, NeedsItsInfinityOrNanUnlessAnOrderCanOverflow) {
  const Arithmetic half(kNoProfile, float16);
  EXPECT_EQ(sum_of(half, {1, kInfinity}).total().low, kInfinity);
  EXPECT_FALSE(sum_of(half, {kInfinity, -kInfinity}).total().has_numbers());
  EXPECT_TRUE(sum_of(half, {60000, 60000, -60000}).total().is_open());
  EXPECT_TRUE(sum_of(half, {60000, 60000, -kInfinity}).total().is_open());

  const Arithmetic wide(kFloatAccumulator, float16);
  EXPECT_FALSE(sum_of(wide, {60000, 60000, -60000}).total().accepts(kInfinity, wide.format()));
  Sum biased = sum_of(wide, {60000, 60000});
  biased.add_bias(Bounded::exactly(-kInfinity));
  EXPECT_TRUE(biased.total().accepts(kNaN, wide.format()));
}

TEST(Sum, KnowsTheRangeOfItsMultiplier) {
  const Profile profile{.by_type = {{bfloat16, {.multiplier_inputs = Precision::float16}}}};
  const Arithmetic arithmetic(profile, bfloat16);
  EXPECT_TRUE(bound_of({{{0x1p20L, 1}}}, arithmetic).is_open());
  EXPECT_TRUE(bound_of({{{0x1p-30L, 1}}}, arithmetic).accepts(0, arithmetic.format()));
}

TEST(Sum, CountsZerosOnlyInATransform) {
  const Arithmetic single(kNoProfile, float32);
  Sum sum = sum_of(single, std::vector<Real>(9));
  EXPECT_TRUE(sum.total().is_point());
  sum.assume_transform(1, 9);
  EXPECT_GE(sum.total().radius(), 11 * 0x1p-23L);
}

}  // namespace
}  // namespace opcert
