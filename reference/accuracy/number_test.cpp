#include "reference/accuracy/number.h"

#include <gtest/gtest.h>

#include <numbers>

#include "reference/accuracy/tolerance.h"

namespace opcert {
namespace {

using enum ElementType;

const Profile kDefault;

template <class T>
T formula(const T& a, const T& b, const T& c) {
  using std::abs, std::exp, std::sqrt, std::tanh;
  return tanh(a * b - c) + exp(b / (abs(c) + a * a)) * sqrt(abs(a + c));
}

TEST(Number, CoversAFormulaInItsOwnTypeAndInAWiderOneButNotInANarrower) {
  const Arithmetic arithmetic(kDefault, float32);
  const FloatFormat& half = float_format(float16);
  // Steps of the golden ratio spread evenly over [0.5, 2.5).
  auto draw = [step = 0]() mutable {
    return static_cast<float>(std::fmod(++step * std::numbers::phi, 2) + 0.5);
  };
  int narrow_rejected = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const float a = draw();
    const float b = -draw();
    const float c = draw();
    const Bounded range = formula(Number(arithmetic, a), Number(arithmetic, b), Number(arithmetic, c));
    EXPECT_TRUE(range.includes(formula(a, b, c)));
    EXPECT_TRUE(range.includes(static_cast<float>(formula<double>(a, b, c))));
    narrow_rejected += range.includes(half.round(range.value)) ? 0 : 1;
  }
  EXPECT_GT(narrow_rejected, 500);
}

TEST(Number, IsExactWhereNoStepRounds) {
  const Arithmetic arithmetic(kDefault, float16);
  const Number five(arithmetic, 5);
  EXPECT_TRUE(((five * 3 - 1) / 4).range().is_point());
  EXPECT_FALSE((five / 5).range().is_point());
  EXPECT_FALSE((five * 411).range().is_point());
}

TEST(Number, AdmitsOverflowAndFlushingOnTheWay) {
  const Arithmetic arithmetic(kDefault, float16);
  const Bounded large = Number(arithmetic, 300) * 300 / 300;
  EXPECT_TRUE(large.includes(300) && large.includes(kInfinity));
  const Bounded small = Number(arithmetic, 0x1p-10L) * 0x1p-10L * 1024;
  EXPECT_TRUE(small.includes(0x1p-10L) && small.includes(0));
}

TEST(Number, FindsThePeakInsideAnInterval) {
  const Arithmetic arithmetic(kDefault, float32);
  const Number wide(arithmetic, Bounded{.value = 1, .low = 1, .high = 2});
  EXPECT_TRUE(sin(wide).range().includes(1));
  EXPECT_FALSE(sin(wide).range().includes(0.8L));
  EXPECT_EQ(square(wide - 1.5L).range().low, 0);
}

ExpectedValues one_float(const Bounded& number) {
  Expected tensor(float32, {});
  tensor.set(0, number);
  return {tensor};
}

TEST(CoveringTolerance, CoversEveryReadingOrGivesUp) {
  const ExpectedValues exact = one_float(Bounded::exactly(8));
  const ExpectedValues near = one_float(Bounded::around(8.125L, 0.0625L));
  const ExpectedValues far = one_float(Bounded::exactly(12));
  const ExpectedValues open = one_float(Bounded::anything(8));
  const auto width = [](const std::optional<Criterion>& found) {
    return found ? found->atol + 8 * found->rtol : -1;
  };
  EXPECT_EQ(width(covering_tolerance({&exact})), 0);
  EXPECT_NEAR(width(covering_tolerance({&exact, &near})), 0.195, 0.0075);
  EXPECT_EQ(width(covering_tolerance({&exact, &far})), -1);
  EXPECT_EQ(width(covering_tolerance({&open})), -1);
}

}  // namespace
}  // namespace opcert
