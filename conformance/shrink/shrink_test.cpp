#include "conformance/shrink/shrink.h"

#include <gmock/gmock.h>

#include <algorithm>

namespace opcert {
namespace {

using enum ElementType;

Case division(const Tensor& a, const Tensor& b) {
  const Model model{{.inputs = {{"A"}, {"B"}},
                     .outputs = {{"C"}},
                     .nodes = {{.op_type = "Div", .inputs = {"A", "B"}, .outputs = {"C"}}}},
                    {{"ai.onnx", 14}}};
  return make_valid_case(model, {a, b}, {}).value_or(Case{});
}

Tensor noise(uint64_t seed) { return make_tensor(float32, {100, 100}, Fill::ordinary, seed); }

Case shrunk(const Case& start, const std::function<bool(const Case&)>& fails) {
  return shrink(start, {}, [&](const Case& candidate) { return Trial{fails(candidate)}; });
}

TEST(Shrink, OneBadValueAmongTenThousandLeavesOneElement) {
  Tensor a = noise(1);
  a.set_real(7777, 1234.5L);
  const Case small = shrunk(division(a, noise(2)), [](const Case& test) {
    return std::ranges::count(test.inputs[0].tensor.reals(), 1234.5L) > 0 &&
           test.expected.outputs[0].tensor.size() > 0;
  });
  EXPECT_EQ(small.inputs[0].tensor.reals(), std::vector<Real>{1234.5L});
  EXPECT_EQ(small.inputs[0].tensor.rank(), 0);
  EXPECT_EQ(small.inputs[1].tensor.size(), 1);
}

TEST(Shrink, ABadPositionLeavesExactlyTheElementsUpToIt) {
  for (const int64_t needed : {17, 7778}) {
    const Case small = shrunk(division(noise(1), noise(2)), [&](const Case& test) {
      return test.expected.outputs[0].tensor.size() >= needed;
    });
    EXPECT_EQ(small.expected.outputs[0].tensor.shape(), Shape{needed});
  }
}

TEST(Shrink, NeverTurnsAFairCaseIntoOneThatMayTrap) {
  const Case small = shrunk(division(Tensor::list(int32, {-700, 90}), Tensor::list(int32, {30, 40})),
                            [](const Case&) { return true; });
  EXPECT_EQ(small.inputs[0].tensor.reals(), std::vector<Real>{0});
  EXPECT_EQ(small.inputs[1].tensor.reals(), std::vector<Real>{1});
}

TEST(Shrink, DropsEveryAttributeThatTheFailureDoesNotNeed) {
  const auto uses_ceil = [](const Case& test) {
    const AttributeValue* mode = test.model.nodes[0].find("nearest_mode");
    return mode != nullptr && std::get<std::string>(*mode) == "ceil";
  };
  CaseId id{schema_in_force(kOnnxDomain, "Resize", 19), 19, {float32}, Theme::tails};
  while (!uses_ceil(generate_case(id, {}).test)) ++id.ordinal;
  const Case small =
      shrink(id, generate_case(id, {}), {}, [&](const Case& test) { return Trial{uses_ceil(test)}; });
  EXPECT_EQ(small.model.nodes[0].attributes.size(), 1);
  EXPECT_EQ(small.element_count(), 3);
}

TEST(Shrink, StopsWhenItsBudgetIsSpent) {
  int trials = 0;
  shrink(division(noise(1), noise(2)), {}, [&](const Case&) {
    ++trials;
    return Trial{.still_fails = true, .extra_cost = kShrinkBudget / 2};
  });
  EXPECT_EQ(trials, 2);
}

}  // namespace
}  // namespace opcert
