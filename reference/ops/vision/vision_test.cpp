#include <gmock/gmock.h>

#include "reference/accuracy/compare.h"
#include "reference/engine/engine.h"

// The format's worked values, and what its silence leaves to a port.
namespace opcert {
namespace {

using enum ElementType;
using Attributes = std::vector<Attribute>;
using Reals = std::vector<Real>;
using Text = std::string;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

ExpectedValues outputs_of(const Text& op, const std::vector<Tensor>& inputs, Attributes attributes = {}) {
  Model model{{.outputs = {{"y"}}}, {{"vision", 1}}};
  GraphNode node{"n", "vision", op, {}, {"y"}, std::move(attributes)};
  for (const Tensor& input : inputs)
    model.initializers[node.inputs.emplace_back("x" + std::to_string(node.inputs.size()))] = input;
  model.nodes = {node};
  return evaluate(model, {}).outputs;
}

Tensor bytes(const std::vector<int64_t>& values) { return Tensor::list(uint8, values); }
Tensor row(ElementType type, const Reals& values) {
  return Tensor::of(type, {1, std::ssize(values)}, values);
}
Real nominal(const ExpectedValues& outputs) { return outputs[0].tensor.nominal().real(0); }

Comparison compared(const ExpectedValues& outputs, const Reals& values) {
  return compare(outputs, {Tensor::of(outputs[0].tensor.type(), outputs[0].tensor.shape(), values)});
}

// Of an output with one element.
std::vector<int> accepted_bytes(const ExpectedValues& outputs) {
  std::vector<int> accepted;
  for (int byte = 0; byte < 256; ++byte) {
    if (compared(outputs, {static_cast<Real>(byte)}).wrong == 0) accepted.push_back(byte);
  }
  return accepted;
}

TEST(Vision, WorkedValuesAreTheOnlyOnesAccepted) {
  EXPECT_THAT(accepted_bytes(outputs_of("Divide", {bytes({7}), bytes({2})})), ElementsAre(3));
  EXPECT_THAT(accepted_bytes(outputs_of("Divide", {bytes({200}), bytes({1})}, {{"scale", 2.0F}})),
              ElementsAre(255));
  EXPECT_THAT(accepted_bytes(outputs_of("Multiply", {bytes({20}), bytes({20})})), ElementsAre(255));
  EXPECT_THAT(accepted_bytes(outputs_of("Multiply", {bytes({3}), bytes({3})}, {{"scale", 0.5F}})),
              ElementsAre(4));
  EXPECT_THAT(accepted_bytes(outputs_of("AbsDiff", {bytes({3}), bytes({10})})), ElementsAre(7));
  EXPECT_THAT(
      accepted_bytes(outputs_of("ThresholdBinary", {bytes({21})}, {{"thresh", 20.0F}, {"maxVal", 99.9F}})),
      ElementsAre(99));
  EXPECT_THAT(accepted_bytes(
                  outputs_of("Compare", {row(float16, {1}), row(float16, {2})}, {{"operation", Text("lt")}})),
              ElementsAre(255));
  const ExpectedValues logarithm = outputs_of("Log", {row(float32, {0})});
  EXPECT_EQ(nominal(logarithm), -kInfinity);
  EXPECT_TRUE(compared(logarithm, {-1e38L}).violation);
}

TEST(Vision, DivideAtScale255DiffersFromAPlainFloorOn984Pairs) {
  std::vector<int64_t> a;
  std::vector<int64_t> b;
  for (int64_t i = 256; i < 65536; ++i) {
    a.push_back(i % 256);
    b.push_back(i / 256);
  }
  const Tensor quotients =
      outputs_of("Divide", {bytes(a), bytes(b)}, {{"scale", 255.0F}})[0].tensor.nominal();
  int differing = 0;
  for (int64_t i = 0; i < quotients.size(); ++i)
    differing += quotients.integer(i) != std::min<int64_t>(a[i] * 255 / b[i], 255) ? 1 : 0;
  EXPECT_EQ(differing, 984);
}

TEST(Vision, BytesThatOverflowSaturateInTheReferenceAndAreOpen) {
  for (const auto& [outputs, saturated] :
       {std::pair(outputs_of("Add", {bytes({200}), bytes({100})}), 255),
        std::pair(outputs_of("Subtract", {bytes({1}), bytes({2})}), 0),
        std::pair(outputs_of("Sqr", {bytes({16})}), 255),
        std::pair(outputs_of("Pow", {bytes({2}), bytes({8})}), 255),
        std::pair(outputs_of("ScaleAdd", {bytes({200}), bytes({0})}, {{"scale", 2.0F}}), 255),
        std::pair(outputs_of("ConvertTo", {row(int32, {256})}, {{"to", int64_t{2}}}), 255),
        std::pair(outputs_of("Reduce", {row(uint8, {200, 100})},
                             {{"dim", Text("width")}, {"operation", Text("sum")}}),
                  255)}) {
    EXPECT_EQ(nominal(outputs), saturated);
    EXPECT_EQ(accepted_bytes(outputs).size(), 256);
  }
}

TEST(Vision, TruncationHasTwoResultsOnlyBesideAWholeNumber) {
  const auto rescaled = [](int64_t byte) {
    return accepted_bytes(outputs_of("Rescale", {bytes({byte})}, {{"scale", 0.7F}, {"bias", 0.0F}}));
  };
  EXPECT_THAT(rescaled(10), ElementsAre(6, 7));
  EXPECT_THAT(rescaled(11), ElementsAre(7));
}

TEST(Vision, ScaleAddOnBytesMayTakeItsFloat16StepsOrNot) {
  // The sum is 200.97, and float16 has steps of an eighth there.
  const ExpectedValues outputs = outputs_of("ScaleAdd", {bytes({97}), bytes({200})}, {{"scale", 0.01F}});
  EXPECT_EQ(nominal(outputs), 201);
  EXPECT_THAT(accepted_bytes(outputs), ElementsAre(200, 201));
}

TEST(Vision, UnstatedRoundingGoesEitherWay) {
  EXPECT_THAT(accepted_bytes(outputs_of("ConvertTo", {row(float32, {2.25})}, {{"to", int64_t{2}}})),
              ElementsAre(2, 3));
  EXPECT_THAT(accepted_bytes(outputs_of("ConvertTo", {row(float32, {2})}, {{"to", int64_t{2}}})),
              ElementsAre(2));
  EXPECT_THAT(accepted_bytes(outputs_of("Reduce", {row(uint8, {200, 255})},
                                        {{"dim", Text("width")}, {"operation", Text("mean")}})),
              ElementsAre(227, 228));
}

TEST(Vision, SaturatingFloatsAndLosingNanAreOnlyAdvisories) {
  for (const Real a : {Real{60000}, kNaN}) {
    const Comparison result =
        compared(outputs_of("Add", {row(float16, {a}), row(float16, {60000})}), {65504});
    EXPECT_TRUE(result.departure);
    EXPECT_FALSE(result.violation);
  }
}

TEST(Vision, SortIdxMayOrderEqualValuesEitherWayButNoOthers) {
  const ExpectedValues outputs =
      outputs_of("SortIdx", {row(float32, {5, 1, 5})}, {{"axis", int64_t{1}}, {"descending", int64_t{1}}});
  EXPECT_FALSE(compared(outputs, {0, 2, 1}).violation);
  EXPECT_FALSE(compared(outputs, {2, 0, 1}).violation);
  EXPECT_FALSE(compared(outputs, {2, 0, 1}).inconclusive());
  EXPECT_TRUE(compared(outputs, {0, 1, 2}).violation);
  EXPECT_TRUE(compared(outputs, {0, 0, 1}).violation);
  EXPECT_TRUE(compared(outputs, {0, 3, 1}).violation);
}

TEST(Vision, WhatTheFormatRulesOutIsInvalid) {
  const auto expect_invalid = [](const Text& op, const std::vector<Tensor>& inputs,
                                 const Attributes& attributes, const Text& cause) {
    EXPECT_THAT([&] { outputs_of(op, inputs, attributes); }, ThrowsMessage<InvalidModel>(HasSubstr(cause)))
        << op;
  };
  expect_invalid("Add", {bytes({1, 2}), bytes({1})}, {}, "must be the same");
  expect_invalid("Abs", {Tensor(uint8, {1, 1, 1, 1, 1})}, {}, "rank must be 1 to 4");
  expect_invalid("Multiply", {row(uint8, {1}), row(float32, {1})}, {}, "only if 'scale' is given");
  expect_invalid("Sqrt", {bytes({4})}, {}, "cannot be a tensor(uint8)");
  expect_invalid("Split", {Tensor(uint8, {1, 1, 3})}, {}, "1 outputs for 3 channels");
  expect_invalid("Merge", {Tensor(uint8, {1, 1, 2})}, {}, "3 or 4 channels");
  expect_invalid("Clip", {bytes({1})}, {{"min", 2.0F}, {"max", 1.0F}}, "must not be above");
  expect_invalid("Reduce", {Tensor(uint8, {1, 1, 5})}, {{"dim", Text("width")}, {"operation", Text("max")}},
                 "1 to 4 channels");
}

}  // namespace
}  // namespace opcert
