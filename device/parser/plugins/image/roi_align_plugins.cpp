#include "device/kernels/conversion/cast.h"
#include "device/kernels/image/roi_align.h"
#include "device/kernels/movement/slicing.h"
#include "device/kernels/movement/views.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

Edges parse_npu_roi_align(NodeParser& node) {
  const Edge features = node.input("features", {OPCERT_FLOAT16, OPCERT_FLOAT});
  const Edge rois = node.input("rois", {features.type});
  const ROIAlign op{.spatial_scale = node.real("spatial_scale", {.positive = true, .finite = true}),
                    .pooled_height = node.integer("pooled_height", {.lowest = 1}),
                    .pooled_width = node.integer("pooled_width", {.lowest = 1}),
                    .sample_num = node.integer("sample_num", {.fallback = 2, .lowest = 0}),
                    .roi_end_mode = node.integer("roi_end_mode", {.fallback = 1, .lowest = 0, .highest = 3})};
  return {node.emit(op, {features, rois}, features.type)};
}

// The device op wants each box's batch index in front of it, so the node expands into five ops.
Edges parse_roi_align(NodeParser& node) {
  const Edge features = node.input("X", node.floats(22));
  const Edge boxes = node.input("rois", {features.type});
  const Edge indices = node.input("batch_indices", {OPCERT_INT64});
  const bool half_pixel = node.opset() >= 16 && node.choice("coordinate_transformation_mode",
                                                            {"half_pixel", "output_half_pixel"}) == 0;
  const ROIAlign op{
      .spatial_scale = node.real("spatial_scale", {.fallback = 1, .positive = true, .finite = true}),
      .pooled_height = node.integer("output_height", {.fallback = 1, .lowest = 1}),
      .pooled_width = node.integer("output_width", {.fallback = 1, .lowest = 1}),
      .sample_num = node.integer("sampling_ratio", {.fallback = 0, .lowest = 0}),
      .roi_end_mode = half_pixel ? 2 : 0,
      .pool_max = node.choice("mode", {"avg", "max"}) == 1};

  const DataType working = working_type(features.type);
  const Edge column = node.emit(Unsqueeze{-1}, {indices}, indices.type);
  const Edge index_column = node.emit(Cast{working}, {column}, working);
  const Edge corners = node.emit(Cast{working}, {boxes}, working);
  const Edge rois = node.emit(Concat{1}, {index_column, corners}, working);
  return {node.emit(op, {features, rois}, features.type)};
}

const RegisterPlugins kRoiAligns({
    {"RoiAlign", 10, parse_roi_align},
    {"NPURoiAlign", 11, parse_npu_roi_align, 18},
    {"NPURoiAlign", 1, parse_npu_roi_align, 1, "npu"},
});

}  // namespace
}  // namespace npu
