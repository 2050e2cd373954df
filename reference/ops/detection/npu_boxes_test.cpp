#include <gtest/gtest.h>

#include "reference/accuracy/compare.h"
#include "reference/engine/engine.h"

// What the npu:: box operators leave open. Generated cases seldom reach these points.
namespace opcert {
namespace {

using enum ElementType;
using Indices = std::vector<int64_t>;

Model npu_node(const std::string& op, const std::vector<Tensor>& inputs, std::vector<Attribute> attributes) {
  Model model{{.outputs = {{"y"}}}, {{"npu", 1}}};
  model.nodes = {{"n", "npu", op, {}, {"y"}, std::move(attributes)}};
  for (const Tensor& input : inputs) {
    model.nodes[0].inputs.push_back("x" + std::to_string(model.initializers.size()));
    model.initializers[model.nodes[0].inputs.back()] = input;
  }
  return model;
}

// The IoU of the first two boxes is a half, and the third lies apart. The count is no output of the graph.
bool nms_accepts(const std::vector<Real>& scores, Real threshold, const Indices& indices, int64_t pads = 0) {
  Model model = npu_node(
      "NPUNmsV4",
      {Tensor::of(float32, {3, 4}, {0, 0, 2, 2, 0, 0, 2, 1, 5, 5, 6, 6}), Tensor::of(float32, {3}, scores),
       Tensor::scalar(float32, threshold), Tensor::scalar(float32, 0)},
      {{"max_output_size", int64_t{4}}, {"pad_to_max_output_size", pads}});
  model.nodes[0].outputs.emplace_back("count");
  const Comparison result = compare(evaluate(model, {}).outputs, {Tensor::list(int32, indices)});
  return !result.violation && !result.departure;
}

TEST(NpuNms, TakesEqualScoresInAnyOrder) {
  EXPECT_TRUE(nms_accepts({2, 2, 1}, 0.4L, {0, 2}));
  EXPECT_TRUE(nms_accepts({2, 2, 1}, 0.4L, {1, 2}));
  EXPECT_FALSE(nms_accepts({3, 2, 1}, 0.4L, {1, 2}));
  EXPECT_FALSE(nms_accepts({3, 2, 1}, 0.4L, {2, 0}));
}

TEST(NpuNms, GoesEitherWayOnlyAtTheThreshold) {
  EXPECT_TRUE(nms_accepts({3, 2, 1}, 0.5L, {0, 2}));
  EXPECT_TRUE(nms_accepts({3, 2, 1}, 0.5L, {0, 1, 2}));
  EXPECT_FALSE(nms_accepts({3, 2, 1}, 0.5001L, {0, 2}));
  EXPECT_FALSE(nms_accepts({3, 2, 1}, 0.4999L, {0, 1, 2}));
}

TEST(NpuNms, TellsBoxZeroFromPaddingWithoutTheCount) {
  EXPECT_TRUE(nms_accepts({2, 1, 3}, 0.4L, {2, 0, 0, 0}, 1));
  EXPECT_TRUE(nms_accepts({1, 2, 3}, 0.4L, {2, 1, 0, 0}, 1));
  EXPECT_FALSE(nms_accepts({1, 2, 3}, 0.4L, {2, 0, 0, 0}, 1));
  EXPECT_FALSE(nms_accepts({1, 2, 3}, 0.4L, {2, 3, 0, 0}, 1));
}

TEST(NpuPenalisedIou, JudgesOnlyPairwiseIouOfProperBoxes) {
  const auto is_open = [](const std::vector<Real>& box, std::vector<Attribute> attributes) {
    const Model model =
        npu_node("NPUDiou", {Tensor::of(float32, {4, 1}, box), Tensor::of(float32, {4, 1}, {1, 1, 3, 5})},
                 std::move(attributes));
    return evaluate(model, {}).outputs[0].tensor.number(0).is_open();
  };
  EXPECT_FALSE(is_open({0, 0, 4, 2}, {}));
  EXPECT_TRUE(is_open({0, 0, 4, 2}, {{"mode", int64_t{1}}}));
  EXPECT_TRUE(is_open({0, 0, 4, 2}, {{"is_cross", int64_t{1}}}));
  EXPECT_TRUE(is_open({0, 2, 4, 2}, {}));
  EXPECT_TRUE(is_open({4, 0, 0, 2}, {}));
  EXPECT_TRUE(is_open({0, 0, kInfinity, 2}, {}));
}

}  // namespace
}  // namespace opcert
