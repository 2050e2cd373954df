#include <gmock/gmock.h>

#include "reference/accuracy/compare.h"
#include "reference/accuracy/coordinate.h"
#include "reference/accuracy/interpolation.h"

namespace opcert {
namespace {

using enum ElementType;

const Profile kUndeclared;
const Profile kPrecise{.general = {.flush_to_zero = false, .grade = Grade::precise}};

Bounded quotient(const Profile& profile, ElementType type, Real a, Real b) {
  return Arithmetic(profile, type).divide(Bounded::exactly(a), Bounded::exactly(b));
}

TEST(Division, HasTheBoundOfItsGrade) {
  EXPECT_EQ(quotient(kUndeclared, float32, 3, 2).radius(), 2 * 0x1p-23L * 1.5L + 0x1p-23L);
  EXPECT_EQ(quotient(kPrecise, float32, 3, 2).radius(), 2.5L * 0x1p-23L);
  EXPECT_EQ(quotient(kPrecise, float16, 3, 2).radius(), 0x1p-10L);
  EXPECT_EQ(quotient(kPrecise, float64, 3, 2).radius(), 0x1p-53L);
  const Bounded third = quotient(kPrecise, bfloat16, 1, 3).stored_in(float_format(bfloat16));
  EXPECT_EQ(third.high - third.low, 0x1p-9L);
}

TEST(Division, IsOpenForAHugeDivisorOnlyAtThePortableGrade) {
  EXPECT_TRUE(quotient(kUndeclared, float16, 1, 20000).is_open());
  EXPECT_FALSE(quotient(kUndeclared, float16, 1, 16384).is_open());
  EXPECT_FALSE(quotient(kPrecise, float16, 1, 20000).is_open());
}

TEST(Division, NeedsItsInfinityAndItsNan) {
  const FloatFormat& format = float_format(float32);
  EXPECT_TRUE(quotient(kPrecise, float32, 1, -0.0L).accepts(-kInfinity, format));
  EXPECT_FALSE(quotient(kPrecise, float32, 1, -0.0L).accepts(kInfinity, format));
  EXPECT_FALSE(quotient(kPrecise, float32, 1, 0).accepts(format.largest(), format));
  EXPECT_TRUE(quotient(kPrecise, float32, 0, 0).accepts(kNaN, format));
  EXPECT_FALSE(quotient(kPrecise, float32, 0, 0).accepts(0, format));
  EXPECT_FALSE(quotient(kPrecise, float32, 1, 2).accepts(kNaN, format));
}

TEST(Flushing, AllowsZeroAndNothingBetween) {
  const FloatFormat& half = float_format(float16);
  const Bounded subnormal = quotient(kUndeclared, float16, 0x1p-14L, 2);
  EXPECT_TRUE(subnormal.accepts(0, half));
  EXPECT_FALSE(subnormal.accepts(0x1p-16L, half));
  EXPECT_FALSE(quotient(kPrecise, float16, 0x1p-14L, 2).accepts(0, half));
  EXPECT_FALSE(Arithmetic(kUndeclared, float8e5m2).may_flush());
}

TEST(Profile, AGeneralAccumulatorWidensButNeverNarrows) {
  const Profile general{.general = {.accumulator = Precision::float32}};
  EXPECT_EQ(Arithmetic(general, float16).accumulator().fraction_bits(), 23);
  EXPECT_EQ(Arithmetic(general, float64).accumulator().fraction_bits(), 52);
  const Profile by_type{.by_type = {{float64, {.accumulator = Precision::float32}}}};
  EXPECT_EQ(Arithmetic(by_type, float64).accumulator().fraction_bits(), 23);
}

TEST(Coordinate, IsInDoubtUnlessEveryStepIsExact) {
  const FloatFormat& single = float_format(float32);
  const Coordinate tie = (Coordinate(4, single) + 0.5L).scaled(20, 6) - 0.5L;
  EXPECT_EQ(tie.value(), 14.5L);
  EXPECT_EQ(tie.doubt(), 8 * 0x1p-23L * 15);
  EXPECT_EQ(((Coordinate(4, single) + 0.5L).scaled(20, 10) - 0.5L).doubt(), 0);
  // Exact by division, but not by the reciprocal.
  EXPECT_GT((Coordinate(6, single) / 3).doubt(), 0);
  EXPECT_GT((Coordinate(0x1p-100L, single) + 1).doubt(), 0);
}

TEST(MeanOfSamples, IsExactOnlyWhileTheSumFitsTheFormat) {
  const auto mean = [](ElementType type, Real size, int64_t count) {
    const Arithmetic arithmetic(kUndeclared, type);
    MeanOfSamples samples(arithmetic);
    for (int64_t i = 0; i < count; ++i)
      samples.add({.value = size, .taps = 4, .largest = size, .weight_quantum = 0.25L, .pixel_quantum = 1});
    return samples.over(count);
  };
  EXPECT_TRUE(mean(float32, 7, 1024).is_point());
  EXPECT_TRUE(mean(bfloat16, 7, 4).is_point());
  EXPECT_FALSE(mean(bfloat16, 9, 4).is_point());
  EXPECT_FALSE(mean(float32, 7, 3).is_point());
  EXPECT_TRUE(mean(float16, 30000, 4).is_open());
}

Expected bounded(ElementType type, const std::vector<Bounded>& elements) {
  Expected expected(type, {std::ssize(elements)});
  for (size_t i = 0; i < elements.size(); ++i) expected.set(static_cast<int64_t>(i), elements[i]);
  return expected;
}

Comparison compared(const Expected& expected, const std::vector<Real>& actual,
                    const Criterion& criterion = {}) {
  return compare({expected}, {Tensor::of(expected.type(), expected.shape(), actual)}, criterion);
}

TEST(Compare, SaysWhereWhatCameAndWhatWasAcceptable) {
  const Comparison result =
      compared(bounded(float32, {Bounded::exactly(1), Bounded::around(2, 0.5L)}), {1, 3});
  EXPECT_THAT(result.violation,
              testing::Optional(testing::FieldsAre("output 0, element [1]", "3", "1.5 to 2.5", testing::_)));
  EXPECT_EQ(result.worst.share_of_bound, 2);
  EXPECT_EQ(result.worst.ulps, 0x1p22);
}

TEST(Compare, AlternativesAreASetAndNotARange) {
  const Expected pixels = Tensor::list(int32, {10, 20});
  Expected tie(int32, {1});
  tie.copy(0, pixels, 0);
  tie.also_accept(0, pixels, 1);
  EXPECT_FALSE(compared(tie, {20}).violation);
  EXPECT_TRUE(compared(tie, {15}).violation);
}

TEST(Compare, KeepsConventionApartFromSpecification) {
  static constexpr Rule kHabit{"a habit", Standing::convention};
  Expected expected = Tensor::list(int32, {1, 2});
  expected.set_rule(0, kHabit);
  EXPECT_TRUE(compared(expected, {9, 2}).departure);
  EXPECT_FALSE(compared(expected, {9, 2}).violation);
  EXPECT_TRUE(compared(expected, {9, 9}).violation);
}

TEST(Compare, MostlyOpenOrLooseIsInconclusive) {
  const Bounded tight = Bounded::around(1, 0.01L);
  EXPECT_FALSE(compared(bounded(float32, {tight, Bounded::anything(0)}), {1, 5}).inconclusive());
  EXPECT_TRUE(compared(bounded(float32, {tight, Bounded::anything(0), Bounded::around(1, 0.5L)}), {1, 5, 1})
                  .inconclusive());
}

TEST(Compare, ChecksStructureBeforeValues) {
  const Tensor item = Tensor::list(float32, {1, 2});
  const ExpectedValues two = expect_exactly(Values{Value(ValueKind::sequence, float32, {item, item})});
  EXPECT_TRUE(compare(two, {Value(ValueKind::sequence, float32, {item})}).violation);
  EXPECT_TRUE(compare(two, {item}).violation);
  EXPECT_TRUE(compare({Expected(item)}, {item.reshaped({1, 2})}).violation);
  EXPECT_TRUE(compare({Expected(item)}, {Tensor::list(float64, {1, 2})}).violation);
}

TEST(Compare, TheOnnxRuleIsForFloatsAlone) {
  const Criterion onnx{Criterion::Kind::tolerance};
  EXPECT_FALSE(compared(bounded(float32, {Bounded::exactly(5000)}), {5004}, onnx).violation);
  EXPECT_TRUE(compared(bounded(float32, {Bounded::exactly(5000)}), {5006}, onnx).violation);
  EXPECT_TRUE(compared(Tensor::list(int32, {5000}), {5004}, onnx).violation);
}

TEST(Compare, PublishedRulesWantInfinitiesToAgree) {
  for (const Criterion::Kind kind : {Criterion::Kind::tolerance, Criterion::Kind::cann}) {
    EXPECT_TRUE(compared(bounded(float16, {Bounded::exactly(65504)}), {kInfinity}, {kind}).violation);
    EXPECT_FALSE(compared(bounded(float16, {Bounded::exactly(1e6)}), {kInfinity}, {kind}).violation);
    EXPECT_FALSE(compared(bounded(float16, {Bounded::exactly(kNaN)}), {kNaN}, {kind}).violation);
  }
}

TEST(Compare, TheCannRuleSparesOneInAHundredUnderItsCap) {
  const Criterion cann{Criterion::Kind::cann};
  const Expected ones = bounded(float32, std::vector(100, Bounded::exactly(1)));
  std::vector<Real> actual(100, 1.0009L);
  actual[0] = 1.009L;
  EXPECT_FALSE(compared(ones, actual, cann).violation);
  actual[0] = 1.02L;
  EXPECT_TRUE(compared(ones, actual, cann).violation);
  actual[0] = actual[1] = 1.002L;
  EXPECT_TRUE(compared(ones, actual, cann).violation);
  // Data movement has no bounds, and stays exact.
  EXPECT_TRUE(compared(Tensor::list(float32, {1}), {1.0001L}, cann).violation);
}

}  // namespace
}  // namespace opcert
