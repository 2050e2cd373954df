#include <gmock/gmock.h>

#include <algorithm>

#include "reference/accuracy/compare.h"
#include "reference/engine/engine.h"

// What the expectations allow and forbid. Nominal values are checked against data/golden.
namespace opcert {
namespace {

using enum ElementType;
using Text = std::string;
using testing::HasSubstr;
using testing::ThrowsMessage;

// One node on constant inputs. An undefined tensor is an omitted input.
Model single(const Text& op, int64_t opset, const std::vector<Tensor>& inputs,
             std::vector<Attribute> attributes = {}, const Text& domain = "ai.onnx") {
  Model model{{.outputs = {{"y"}}}, {{domain, opset}}};
  GraphNode node{"n", domain, op, {}, {"y"}, std::move(attributes)};
  for (const Tensor& input : inputs) {
    node.inputs.push_back(input.type() == undefined ? "" : "x" + std::to_string(node.inputs.size()));
    if (input.type() != undefined) model.initializers[node.inputs.back()] = input;
  }
  model.nodes = {node};
  return model;
}

// How many of the readings these values pass, without even an advisory.
int64_t readings_passed(const Model& model, const std::vector<Real>& values) {
  const Reading first = evaluate(model, {});
  std::vector<Reading> readings = other_readings(model, {}, {}, first);
  readings.push_back(first);
  return std::ranges::count_if(readings, [&](const Reading& reading) {
    const Expected& expected = reading.outputs[0].tensor;
    const Comparison result =
        compare(reading.outputs, {Tensor::of(expected.type(), expected.shape(), values)});
    return !result.violation && !result.departure;
  });
}

Tensor counting(const Shape& shape, ElementType type = float32) {
  Tensor tensor(type, shape);
  for (int64_t i = 0; i < tensor.size(); ++i) tensor.set_real(i, i + 1);
  return tensor;
}

TEST(Resize, TakesEitherNeighbourOnlyAtAnInexactTie) {
  const Model inexact = single("Resize", 13, {counting({20}), {}, {}, Tensor::list(int64, {6})});
  EXPECT_EQ(readings_passed(inexact, {2, 5, 9, 12, 15, 19}), 1);
  EXPECT_EQ(readings_passed(inexact, {2, 6, 9, 12, 16, 19}), 1);
  EXPECT_EQ(readings_passed(inexact, {2, 5, 8, 12, 15, 19}), 0);
  const Model exact = single("Resize", 13, {counting({4}), {}, {}, Tensor::list(int64, {2})});
  EXPECT_EQ(readings_passed(exact, {1, 3}), 1);
  EXPECT_EQ(readings_passed(exact, {2, 4}), 0);
}

TEST(Resize, AcceptsTheGivenScaleOrTheRatioButNoMixture) {
  const Model model = single("Resize", 13, {counting({7}), {}, Tensor::of(float32, {1}, {0.55L})});
  EXPECT_EQ(readings_passed(model, {1, 3, 5}), 1);
  EXPECT_EQ(readings_passed(model, {2, 4, 6}), 1);
  EXPECT_EQ(readings_passed(model, {1, 4, 6}), 0);
}

TEST(Resize, AnAmbiguousOutputLengthIsUnfair) {
  EXPECT_THAT(
      evaluate(single("Resize", 13, {counting({10}), {}, Tensor::of(float32, {1}, {0.7L})}), {}).unfair,
      HasSubstr("precision"));
}

TEST(Resize, VersionTenIsConventionUnlessTheScaleIsWhole) {
  const auto convention = [](Real scale) {
    return evaluate(single("Resize", 10, {counting({4}), Tensor::of(float32, {1}, {scale})}), {})
        .outputs[0]
        .tensor.convention();
  };
  EXPECT_EQ(convention(2), nullptr);
  EXPECT_NE(convention(1.5L), nullptr);
}

Model roi_align(const std::vector<Real>& box, std::vector<Attribute> attributes) {
  return single("RoiAlign", 16,
                {counting({1, 1, 6, 6}), Tensor::of(float32, {1, 4}, box), Tensor::list(int64, {0})},
                std::move(attributes));
}

TEST(RoiAlign, MaxHasTwoReadings) {
  const Model model =
      roi_align({4, 4, 12, 12}, {{"mode", Text("max")},
                                 {"sampling_ratio", int64_t{2}},
                                 {"spatial_scale", 0.25F},
                                 {"coordinate_transformation_mode", Text("output_half_pixel")}});
  EXPECT_EQ(readings_passed(model, {18.5L}), 1);
  EXPECT_EQ(readings_passed(model, {5.5L}), 1);
  EXPECT_EQ(readings_passed(model, {15}), 0);
}

TEST(RoiAlign, BordersAndTinyBoxesAreConventionAndTheInteriorIsNot) {
  const auto convention = [](const std::vector<Real>& box) {
    return evaluate(roi_align(box, {}), {}).outputs[0].tensor.convention();
  };
  EXPECT_EQ(convention({1, 1, 4, 4}), nullptr);
  EXPECT_NE(convention({-1, 1, 4, 4}), nullptr);
  EXPECT_NE(convention({1, 1, 1.5L, 4}), nullptr);
}

TEST(RoiAlign, OnlyAnEmptyOrInvertedBoxMayBeRefused) {
  EXPECT_NE(evaluate(roi_align({3, 1, 2, 4}, {}), {}).refusable, "");
  EXPECT_EQ(evaluate(roi_align({-1, 1, -0.5L, 4}, {}), {}).refusable, "");
}

TEST(RoiAlign, ASampleAtTheLimitGoesEitherWayOnlyIfItIsInexact) {
  const auto at_minus_one = [](Real half_width) {
    return roi_align({-0.5L - half_width, 0, -0.5L + half_width, 1}, {{"sampling_ratio", int64_t{1}}});
  };
  EXPECT_EQ(readings_passed(at_minus_one(1), {1}), 1);
  EXPECT_EQ(readings_passed(at_minus_one(1), {0}), 0);
  const Model inexact =
      roi_align({-5, 0, 5.0L / 3, 10.0L / 3}, {{"sampling_ratio", int64_t{1}}, {"spatial_scale", 0.3F}});
  EXPECT_EQ(readings_passed(inexact, {1}), 1);
  EXPECT_EQ(readings_passed(inexact, {0}), 1);
  EXPECT_EQ(readings_passed(inexact, {0.5L}), 0);
}

TEST(Div, LeavesTrappingIntegersOpenAndCallsThemUnfair) {
  const Model model = single("Div", 14, {Tensor::list(int8, {-128, 1, -7}), Tensor::list(int8, {-1, 0, 2})});
  EXPECT_NE(evaluate(model, {}).unfair, "");
  EXPECT_EQ(readings_passed(model, {55, 66, -3}), 1);
  EXPECT_EQ(readings_passed(model, {55, 66, -4}), 0);
}

TEST(Div, AcceptsTheResultOfAFlushedOperand) {
  const Model model =
      single("Div", 14, {Tensor::of(float16, {1}, {0x1p-10L}), Tensor::of(float16, {1}, {0x1p-16L})});
  EXPECT_EQ(readings_passed(model, {64}), 1);
  EXPECT_EQ(readings_passed(model, {kInfinity}), 1);
  EXPECT_EQ(readings_passed(model, {128}), 0);
}

TEST(Divide, BytesMayBeFlooredBeforeOrAfterTheFloat16Step) {
  const Model model = single("Divide", 1, {Tensor::list(uint8, {21}), Tensor::list(uint8, {26})},
                             {{"scale", 255.0F}}, "vision");
  EXPECT_EQ(evaluate(model, {}).outputs[0].tensor.nominal().real(0), 206);
  EXPECT_EQ(readings_passed(model, {205}), 1);
  EXPECT_EQ(readings_passed(model, {207}), 0);
}

TEST(Divide, BytesAtScaleOneAreExactlyIntegerDivision) {
  constexpr int64_t kPairs = int64_t{256} * 255;
  Tensor a(uint8, {kPairs});
  Tensor b(uint8, {kPairs});
  Tensor quotients(uint8, {kPairs});
  for (int64_t i = 0; i < kPairs; ++i) {
    a.set_integer(i, i % 256);
    b.set_integer(i, i / 256 + 1);
    quotients.set_integer(i, i % 256 / (i / 256 + 1));
  }
  const Expected result = evaluate(single("Divide", 1, {a, b}, {}, "vision"), {}).outputs[0].tensor;
  EXPECT_TRUE(result.is_exact());
  EXPECT_TRUE(result.nominal() == quotients);
}

TEST(Engine, BoundsGrowThroughAGraphAndSurviveDataMovement) {
  Model model = single("Div", 14, {Tensor::list(float32, {1, 2}), Tensor::list(float32, {3})});
  const Real once = evaluate(model, {}).outputs[0].tensor.number(0).radius();
  model.initializers["shape"] = Tensor::list(int64, {2, 1});
  model.initializers["one"] = Tensor::list(float32, {1});
  model.nodes.push_back({.op_type = "Reshape", .inputs = {"y", "shape"}, .outputs = {"column"}});
  model.nodes.push_back({.op_type = "Div", .inputs = {"column", "one"}, .outputs = {"again"}});
  model.outputs = {{"column"}, {"again"}};
  const ExpectedValues outputs = evaluate(model, {}).outputs;
  EXPECT_GT(once, 0);
  EXPECT_EQ(outputs[0].tensor.number(0).radius(), once);
  EXPECT_GT(outputs[1].tensor.number(0).radius(), 1.5L * once);
}

TEST(Engine, WhatIsComputedFromAConventionIsAConvention) {
  Model model = single("Resize", 10, {counting({4}), Tensor::of(float32, {1}, {1.5L})});
  model.nodes.push_back({.op_type = "Div", .inputs = {"y", "x1"}, .outputs = {"z"}});
  model.outputs = {{"z"}};
  EXPECT_NE(evaluate(model, {}).outputs[0].tensor.convention(), nullptr);
}

TEST(Engine, NamesTheNodeAndTheCause) {
  const std::vector<Tensor> inputs{counting({4}), Tensor::list(int64, {4})};
  EXPECT_THAT([&] { evaluate(single("Reshape", 13, inputs, {{"allowzero", int64_t{0}}}), {}); },
              ThrowsMessage<InvalidModel>("Reshape node 'n': version 13 has no attribute 'allowzero'"));
  EXPECT_THAT([] { evaluate(single("Div", 13, {counting({1}, int8), counting({1}, int8)}), {}); },
              ThrowsMessage<InvalidModel>(HasSubstr("input 'A' cannot be a tensor(int8)")));
  EXPECT_THROW(evaluate(single("Reshape", 99, inputs), {}), NoExpectation);
}

}  // namespace
}  // namespace opcert
