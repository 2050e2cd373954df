#include "device/kernels/detection/box_overlap.h"
#include "device/kernels/detection/non_max_suppression_v4.h"
#include "device/kernels/movement/rearranging.h"
#include "device/parser/registry.h"

namespace npu {
namespace {

constexpr TypeSet kBoxTypes{OPCERT_FLOAT16, OPCERT_FLOAT};

// These nodes' flags may have any value.
bool equals_one(NodeParser& node, std::string_view name, int64_t fallback = 0) {
  return node.integer(name, {.fallback = fallback}) == 1;
}

Edges boxes_and_truths(NodeParser& node) {
  const Edge boxes = node.input("bboxes", kBoxTypes);
  return {boxes, node.input("gtboxes", {boxes.type})};
}

Edges parse_npu_iou(NodeParser& node) {
  const Edges inputs = boxes_and_truths(node);
  return {node.emit(Iou{.eps = 0.01F, .iof = equals_one(node, "mode")}, inputs, inputs[0].type)};
}

Edges emit_penalised_iou(NodeParser& node, OverlapPenalty penalty) {
  const bool is_complete = penalty == OverlapPenalty::CIoU;
  const Edges inputs = boxes_and_truths(node);
  const PenalisedIou op{.penalty = penalty,
                        .trans = equals_one(node, "trans"),
                        .is_cross = equals_one(node, "is_cross", is_complete ? 1 : 0),
                        .iof = equals_one(node, "mode")};
  return node.emit_all(op, inputs, std::vector<ValueType>(is_complete ? 2 : 1, {inputs[0].type}));
}

Edges parse_npu_giou(NodeParser& node) {
  const Edge overlap = emit_penalised_iou(node, OverlapPenalty::GIoU)[0];
  return {node.emit(Transpose{Dims{1, 0}}, {overlap}, overlap.type)};
}

Edges parse_npu_diou(NodeParser& node) { return emit_penalised_iou(node, OverlapPenalty::DIoU); }

Edges parse_npu_ciou(NodeParser& node) {
  // The kernel needs the second output for the first, so it writes it whatever this flag says.
  equals_one(node, "atan_sub_flag");
  return emit_penalised_iou(node, OverlapPenalty::CIoU);
}

Edges parse_npu_nms_v4(NodeParser& node) {
  const Edge boxes = node.input("boxes", kBoxTypes);
  const Edge scores = node.input("scores", {boxes.type});
  const Edge iou_threshold = node.input("iou_threshold", kBoxTypes);
  const Edge score_threshold = node.input("score_threshold", {iou_threshold.type});
  const auto most = static_cast<int32_t>(node.integer("max_output_size", {.fallback = 0, .lowest = 0}));
  const Edge limit = node.scalar(OPCERT_INT32, most);
  return node.emit_all(NonMaxSuppressionV4{equals_one(node, "pad_to_max_output_size")},
                       {boxes, scores, limit, iou_threshold, score_threshold},
                       {{OPCERT_INT32}, {OPCERT_INT32}});
}

const RegisterPlugins kDetections({
    {"NPUIou", 11, parse_npu_iou, 18},
    {"NPUIou", 1, parse_npu_iou, 1, "npu"},
    {"NPUGiou", 11, parse_npu_giou, 18},
    {"NPUGiou", 1, parse_npu_giou, 1, "npu"},
    {"NPUDiou", 11, parse_npu_diou, 18},
    {"NPUDiou", 1, parse_npu_diou, 1, "npu"},
    {"NPUCiou", 11, parse_npu_ciou, 18},
    {"NPUCiou", 1, parse_npu_ciou, 1, "npu"},
    {"NPUNmsV4", 11, parse_npu_nms_v4, 18},
    {"NPUNmsV4", 1, parse_npu_nms_v4, 1, "npu"},
});

}  // namespace
}  // namespace npu
