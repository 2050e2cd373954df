#include <gmock/gmock.h>

#include "device/kernels/host/host_backend.h"
#include "device/parser/registry.h"
#include "device/parser/text_models_test.h"

namespace npu {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

Backend& backend() {
  static const auto host = make_host_backend();
  return *host;
}

Graph parse(int opset, std::string_view node) {
  constexpr std::string_view kHeader = "test (float[1,1,4,4] x, float[1,4] boxes, int64[1] i) => (float y)";
  return lower_text(opset, fmt::format("{} {{ [mine] y = {} }}", kHeader, node), backend()).graph;
}

std::string refusal(int opset, std::string_view node, opcert_status status = OPCERT_INVALID) {
  try {
    parse(opset, node);
    return "accepted";
  } catch (const Refusal& refused) {
    return refused.status() == status ? refused.what() : "another status";
  }
}

std::vector<std::string> lowering(int opset, std::string_view node) {
  std::vector<std::string> ops;
  for (const Graph::Step& step : parse(opset, node).steps) ops.push_back(step.description);
  return ops;
}

TEST(Plugins, AreKeyedByTheImportedOpset) {
  EXPECT_NE(find_plugin("ai.onnx::18::NPURoiAlign"), nullptr);
  EXPECT_EQ(find_plugin("ai.onnx::19::NPURoiAlign"), nullptr);
  EXPECT_THAT(refusal(28, "Div(x, x)", OPCERT_UNSUPPORTED), HasSubstr("no plugin for ai.onnx::28::Div"));
}

TEST(Plugins, RoiAlignExpandsOntoTheOpThatNpuRoiAlignBecomes) {
  EXPECT_THAT(
      lowering(16, R"(RoiAlign<mode = "max">(x, boxes, i))"),
      ElementsAre(StartsWith("Unsqueeze"), StartsWith("Cast"), StartsWith("Cast"), StartsWith("Concat"),
                  AllOf(StartsWith("ROIAlign"), HasSubstr("roi_end_mode=2, pool_mode=max"))));
  EXPECT_THAT(
      lowering(13, "npu.NPURoiAlign<spatial_scale = 1.0, pooled_height = 2, pooled_width = 3>(x, boxes)"),
      ElementsAre("ROIAlign[spatial_scale=1, pooled=2x3, sample_num=2, roi_end_mode=1, pool_mode=avg]"));
}

TEST(Plugins, NpuGiouIsTransposedAndItsFlagsAreTrueOnlyAtOne) {
  EXPECT_THAT(lowering(13, "npu.NPUGiou<trans = 1, is_cross = 2, mode = -1>(boxes, boxes)"),
              ElementsAre("GIoU[trans=true, is_cross=false, mode=iou]", StartsWith("Transpose")));
}

TEST(Plugins, RefuseNamingNodeAndAttribute) {
  const auto npu_roi_align = [](std::string_view more) {
    return fmt::format("npu.NPURoiAlign<spatial_scale = 1.0, pooled_width = 1, {}>(x, boxes)", more);
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"npu.NPURoiAlign<pooled_height = 1, pooled_height = 1, pooled_height = 1>(x, boxes)",
       "'pooled_height' appears more than once"},
      {npu_roi_align("sample_num = 1"), "'pooled_height' is missing"},
      {npu_roi_align("pooled_height = 4294967303"), "'pooled_height' is 4294967303"},
      {npu_roi_align("pooled_height = 0"), "'pooled_height' is 0"},
      {npu_roi_align("pooled_height = 1, roi_end_mode = 0.0"), "'roi_end_mode' is not of type INT"},
      {npu_roi_align("pooled_height = 1, roi_end_mode = 7"), "'roi_end_mode' is 7"},
      {"npu.NPURoiAlign<spatial_scale = 0.0, pooled_height = 1, pooled_width = 1>(x, boxes)",
       "'spatial_scale' is 0"},
      {"SplitToSequence<axis = 4294967297>(x)", "'axis' is 4294967297"},
      {"SplitToSequence<keepdims = 1.0>(x)", "'keepdims' is not of type INT"},
      {"Reshape<allowzero = 4294967296>(x, i)", "'allowzero' is 4294967296"},
      {R"(RoiAlign<coordinate_transformation_mode = "other">(x, boxes, i))",
       "'coordinate_transformation_mode' cannot be 'other'"},
  };
  for (const auto& [node, cause] : cases)
    EXPECT_THAT(refusal(16, node), AllOf(HasSubstr("node 'mine'"), HasSubstr(cause)));
  EXPECT_THAT(refusal(13, "Reshape<allowzero = 1>(x, i)"),
              HasSubstr("'allowzero' does not exist at opset 13"));
}

TEST(Plugins, AMessageThatIsNoModelIsAnError) {
  EXPECT_THROW(parse_model(nullptr, 0, backend()), Refusal);
  EXPECT_THROW(parse_model("not a model", 11, backend()), Refusal);
}

}  // namespace
}  // namespace npu
