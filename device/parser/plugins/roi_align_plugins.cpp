#include "device/kernels/convert.h"
#include "device/kernels/roi_align.h"
#include "device/kernels/slicing.h"
#include "device/kernels/views.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

std::vector<Edge> parse_npu_roi_align(NodeParser& node) {
  const Edge features = node.input("features", {OPCERT_FLOAT16, OPCERT_FLOAT});
  const Edge rois = node.input("rois", {features.type});
  const ROIAlign op{.spatial_scale = node.positive_real("spatial_scale"),
                    .pooled_height = node.integer("pooled_height", {.lowest = 1}),
                    .pooled_width = node.integer("pooled_width", {.lowest = 1}),
                    .sample_num = node.integer("sample_num", {.lowest = 0}, 2),
                    .roi_end_mode = node.integer("roi_end_mode", {0, 3}, 1)};
  return {node.emit(op, {features, rois}, features.type)};
}

// The device op wants each box's batch index in front of it, so the node expands into five ops.
std::vector<Edge> parse_roi_align(NodeParser& node) {
  const Edge features = node.input("X", kIeeeFloats | node.since(22, {OPCERT_BFLOAT16}));
  const Edge boxes = node.input("rois", {features.type});
  const Edge indices = node.input("batch_indices", {OPCERT_INT64});
  const bool half_pixel = node.opset() >= 16 && node.choice("coordinate_transformation_mode",
                                                            {"half_pixel", "output_half_pixel"}) != 1;
  const ROIAlign op{.spatial_scale = node.positive_real("spatial_scale", 1.0F),
                    .pooled_height = node.integer("output_height", {.lowest = 1}, 1),
                    .pooled_width = node.integer("output_width", {.lowest = 1}, 1),
                    .sample_num = node.integer("sampling_ratio", {.lowest = 0}, 0),
                    .roi_end_mode = half_pixel ? 2 : 0,
                    .pool_max = node.choice("mode", {"avg", "max"}) == 1};

  const DataType working = roi_working_type(features.type);
  const Edge column = node.emit(Unsqueeze{-1}, {indices}, indices.type);
  const Edge index_column = node.emit(Cast{working}, {column}, working);
  const Edge corners = node.emit(Cast{working}, {boxes}, working);
  const Edge rois = node.emit(Concat{1}, {index_column, corners}, working);
  return {node.emit(op, {features, rois}, features.type)};
}

const RegisterPlugin kNpuRoiAlign("NPURoiAlign", {{"npu", 1, 1}, {"ai.onnx", 11, 18}}, parse_npu_roi_align);
const RegisterPlugin kRoiAlign("RoiAlign", {{"ai.onnx", 10}}, parse_roi_align);

}  // namespace
}  // namespace npu
