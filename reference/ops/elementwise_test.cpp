#include <gtest/gtest.h>

#include "reference/accuracy/compare.h"
#include "reference/accuracy/derived_functions.h"
#include "reference/accuracy/functions.h"
#include "reference/engine/engine.h"

// Bounds of elementwise operators that no single-node case reaches: other grades, and inputs in doubt.
namespace opcert {
namespace {

using enum ElementType;

bool accepts(const Profile& profile, ElementType type, auto function, Real x, Real result) {
  return apply(Arithmetic(profile, type), function, Bounded::exactly(x)).accepts(result, float_format(type));
}

Profile graded(Grade grade) { return {.general = {.grade = grade}}; }

TEST(Functions, EachGradeHasItsOwnBound) {
  const Real off = std::sin(1.0L) + 0x1p-12L;
  EXPECT_FALSE(accepts({}, float32, Elementary::sin, 1, off));
  EXPECT_TRUE(accepts(graded(Grade::tosa), float32, Elementary::sin, 1, off));
  EXPECT_TRUE(accepts(graded(Grade::wgsl), float32, Elementary::sin, 1, off));
  EXPECT_TRUE(accepts({}, float32, Elementary::tanh, 20, 1 + 0x1p-17L));
  EXPECT_FALSE(accepts(graded(Grade::precise), float32, Elementary::tanh, 20, 1 + 0x1p-17L));
}

TEST(Functions, OnlyWgslExcusesAnOverflowOnTheWay) {
  EXPECT_FALSE(accepts({}, float32, DerivedFunction::asinh, 0x1p100L, kInfinity));
  EXPECT_TRUE(accepts(graded(Grade::wgsl), float32, DerivedFunction::asinh, 0x1p100L, kInfinity));
  EXPECT_FALSE(accepts({}, float32, DerivedFunction::cosh, 89, kInfinity));
}

TEST(Functions, AnOverflowNeedsInfinityUnlessThePortTruncates) {
  const Profile truncating{.general = {.output_rounding = Rounding::toward_zero}};
  const Real largest = float_format(bfloat16).largest();
  for (const Real x : {100.0L, 0x1p100L}) {
    EXPECT_FALSE(accepts({}, bfloat16, Elementary::exp, x, largest));
    EXPECT_TRUE(accepts(truncating, bfloat16, Elementary::exp, x, largest));
    EXPECT_FALSE(accepts({}, bfloat16, DerivedFunction::sinh, -x, -largest));
    EXPECT_TRUE(accepts(truncating, bfloat16, DerivedFunction::sinh, -x, -largest));
  }
}

// `op` applied to x, or to x * 1 where x is to be in doubt by one ULP, and then to the constants.
Expected result_of(const std::string& op, Real x, bool in_doubt, const std::vector<Real>& constants = {}) {
  Model model;
  model.opsets = {{"ai.onnx", 24}};
  model.outputs = {{"y"}};
  model.initializers = {{"x", Tensor::scalar(float16, x)}, {"one", Tensor::scalar(float16, 1)}};
  GraphNode node{.op_type = op, .inputs = {in_doubt ? "product" : "x"}, .outputs = {"y"}};
  for (const Real constant : constants) {
    node.inputs.push_back("c" + std::to_string(node.inputs.size()));
    model.initializers[node.inputs.back()] = Tensor::scalar(float16, constant);
  }
  model.nodes = {{.op_type = "Mul", .inputs = {"x", "one"}, .outputs = {"product"}}, node};
  return evaluate(model, {}).outputs[0].tensor;
}

void expect_doubt_to_cover_the_neighbours(const std::string& op, const std::vector<Real>& constants = {}) {
  const FloatFormat& format = float_format(float16);
  for (const Real x :
       {0.0L, 0.5L, 1.0L, -1.0L, 1.5703125L, 2.5L, -3.0L, 11.0859375L, 2000.0L, 65504.0L, -65504.0L}) {
    const Bounded wide = result_of(op, x, true, constants).number(0);
    for (const Real step : {-1, 0, 1}) {
      const Real neighbour = format.round(x + step * format.ulp(x));
      const Bounded narrow = result_of(op, neighbour, false, constants).number(0);
      EXPECT_TRUE(std::isnan(narrow.value) ? wide.may_be_nan : wide.includes(narrow.value))
          << op << " of " << neighbour << " near " << x;
    }
  }
}

TEST(Elementwise, AnInputInDoubtAllowsTheResultOfEachOfItsValues) {
  for (const char* op : {"Abs",
                         "Neg",
                         "Sign",
                         "Ceil",
                         "Floor",
                         "Round",
                         "Reciprocal",
                         "Sqrt",
                         "Exp",
                         "Log",
                         "Erf",
                         "Sin",
                         "Cos",
                         "Tan",
                         "Asin",
                         "Acos",
                         "Atan",
                         "Sinh",
                         "Cosh",
                         "Asinh",
                         "Acosh",
                         "Atanh",
                         "Tanh",
                         "Relu",
                         "LeakyRelu",
                         "Elu",
                         "Selu",
                         "Gelu",
                         "HardSigmoid",
                         "HardSwish",
                         "Mish",
                         "Swish",
                         "Sigmoid",
                         "Softplus",
                         "Softsign",
                         "Shrink",
                         "ThresholdedRelu",
                         "IsNaN",
                         "IsInf"})
    expect_doubt_to_cover_the_neighbours(op);
  for (const char* op : {"Add", "Sub", "Mul", "Pow", "Max", "Min", "Sum", "Mean", "Clip", "PRelu", "Equal",
                         "Less", "Greater"}) {
    for (const Real constant : {1.0L, -3.0L, 0.5L}) expect_doubt_to_cover_the_neighbours(op, {constant});
  }
}

TEST(Elementwise, AComparisonStaysExactWhereDoubtCannotChangeIt) {
  EXPECT_FALSE(result_of("Less", 1, true, {1}).is_exact());
  EXPECT_TRUE(result_of("Less", 1, true, {2}).is_exact());
  EXPECT_TRUE(result_of("Equal", 1, true, {2}).is_exact());
  EXPECT_TRUE(result_of("Floor", 1.5, true).is_exact());
  EXPECT_TRUE(result_of("IsNaN", 1, true).is_exact());
}

TEST(Where, AcceptsEitherOperandButNothingBetweenWhenTheConditionIsInDoubt) {
  Model model;
  model.opsets = {{"ai.onnx", 16}};
  model.outputs = {{"y"}};
  model.initializers = {{"one", Tensor::scalar(float32, 1)}, {"five", Tensor::scalar(float32, 5)}};
  model.nodes = {{.op_type = "Sqrt", .inputs = {"one"}, .outputs = {"root"}},
                 {.op_type = "Less", .inputs = {"root", "one"}, .outputs = {"below"}},
                 {.op_type = "Where", .inputs = {"below", "one", "five"}, .outputs = {"y"}}};
  const ExpectedValues outputs = evaluate(model, {}).outputs;
  for (const Real y : {1, 3, 5})
    EXPECT_EQ(compare(outputs, {Tensor::scalar(float32, y)}).violation.has_value(), y == 3);
}

}  // namespace
}  // namespace opcert
